#include "policy/dealing.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_map>
#include <utility>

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

using Rank = std::array<std::int64_t, 6>;  // The lowest goes first.

Rank rank_of(const Waiter& waiter) {
  const Urgency& urgency = waiter.urgency;
  const std::int64_t waited = waiter.waited.count();
  return {urgency.by_person ? 0 : 1, waiter.waited >= kOverdue ? -waited : 0,
          urgency.shards_left,       urgency.run,
          -urgency.length.count(),   -waited};
}

}  // namespace

bool goes_before(const Waiter& a, const Waiter& b) { return rank_of(a) < rank_of(b); }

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

  std::vector<std::pair<Rank, std::size_t>> order;
  order.reserve(waiters.size());
  for (const Waiter& waiter : waiters) order.emplace_back(rank_of(waiter), order.size());
  std::ranges::sort(order);
  std::vector<Grant> grants;
  for (const auto& [rank, waiter] : order) {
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
