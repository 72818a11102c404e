#include "policy/dealing.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <tuple>
#include <unordered_map>

namespace regraft::policy {
namespace {

// In whole numbers, so that equal demands compare as equal.
constexpr std::int64_t kWholeDemand = 1 << 20;

struct Offer {
  std::vector<std::size_t> slots{};  // The lowest number last.
  std::int64_t demand = 0;           // Each waiter spreads one over the runners that would do.
};

using Offers = std::unordered_map<std::string_view, Offer>;

void add_demand(const Waiter& waiter, int sign, Offers& offers) {
  for (const std::string& runner : waiter.runners) {
    const auto offer = offers.find(runner);
    if (offer == offers.end()) continue;
    offer->second.demand += sign * (kWholeDemand / std::ssize(waiter.runners));
  }
}

Offer* best_offer(const Waiter& waiter, std::span<const FreeSlot> slots, Offers& offers) {
  const auto rank = [&](const Offer& offer) {
    return std::pair(offer.demand, slots[offer.slots.back()].number);
  };
  Offer* best = nullptr;
  for (const std::string& runner : waiter.runners) {
    const auto offer = offers.find(runner);
    if (offer == offers.end() || offer->second.slots.empty()) continue;
    if (best == nullptr || rank(offer->second) < rank(*best)) best = &offer->second;
  }
  return best;
}

}  // namespace

bool goes_before(const Waiter& a, const Waiter& b) {
  const auto rank = [](const Waiter& waiter) {
    const Urgency& urgency = waiter.urgency;
    const Duration overdue = waiter.waited >= kOverdue ? waiter.waited : Duration();
    return std::tuple(!urgency.by_person, -overdue, urgency.shards_left, urgency.run,
                      -urgency.length, -waiter.waited);
  };
  return rank(a) < rank(b);
}

std::vector<Grant> deal(std::span<const Waiter> waiters, std::span<const FreeSlot> slots) {
  if (slots.empty()) return {};
  Offers offers;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    offers[slots[slot].runner].slots.push_back(slot);
  }
  for (auto& [runner, offer] : offers) {
    std::ranges::sort(offer.slots, std::greater(),
                      [&](std::size_t at) { return slots[at].number; });
  }
  for (const Waiter& waiter : waiters) add_demand(waiter, 1, offers);

  std::vector<std::size_t> order(waiters.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](std::size_t a, std::size_t b) { return goes_before(waiters[a], waiters[b]); });
  std::vector<Grant> grants;
  for (const std::size_t waiter : order) {
    if (grants.size() == slots.size()) break;
    add_demand(waiters[waiter], -1, offers);
    Offer* offer = best_offer(waiters[waiter], slots, offers);
    if (offer == nullptr) continue;
    grants.push_back({waiter, offer->slots.back()});
    offer->slots.pop_back();
  }
  return grants;
}

}  // namespace regraft::policy
