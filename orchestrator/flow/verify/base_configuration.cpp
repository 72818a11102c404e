#include "flow/verify/base_configuration.hpp"

#include <algorithm>

#include "git/project_file.hpp"

namespace regraft::flow {
namespace {

template <class Item>
const Item* item_named(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

// The suite of `other` with this name, else one that was only renamed.
const config::Suite* counterpart(const config::Suite& suite, const config::Project& own,
                                 const config::Project& other) {
  if (const config::Suite* same = item_named(other.suites, suite.name)) return same;
  const auto renamed = std::ranges::find_if(other.suites, [&](const config::Suite& some) {
    return some.kind == suite.kind && some.run == suite.run &&
           item_named(own.suites, some.name) == nullptr;
  });
  return renamed == other.suites.end() ? nullptr : &*renamed;
}

std::optional<config::Project> configuration_of_base(const Clone& clone, const Plan& plan) {
  try {
    return git::project_at(clone.repository, plan.header.base);
  } catch (const Error& error) {  // The change may be what mends it.
    if (error.kind() != Error::Kind::kInput) throw;
    return std::nullopt;
  }
}

void add_own_commands(const config::Project& base, const config::Project& head, bool narrowed,
                      PlatformPlan& part) {
  for (SuitePlan& suite : part.suites) {
    if (const config::Suite* own = counterpart(suite.suite, head, base)) {
      suite.on_base = *own;
      suite.on_base.name = suite.suite.name;
    }
  }
  const config::Platform* platform = item_named(base.platforms, part.platform.name);
  if (platform == nullptr) return;
  part.on_base = *platform;
  if (narrowed || part.runners.empty()) return;
  for (const config::Suite& suite : base.suites) {
    const config::Suite* ours = counterpart(suite, base, head);
    if (runs_on(suite, *platform) && (ours == nullptr || !runs_on(*ours, part.platform))) {
      part.dropped.push_back(suite.name);
    }
  }
}

}  // namespace

void add_base_configuration(const Clone& clone, Plan& plan) {
  const std::optional<config::Project> base = configuration_of_base(clone, plan);
  const bool is_own = base && clone.config_file.empty();
  plan.one_configuration = !is_own;
  for (PlatformPlan& part : plan.platforms) {
    part.on_base = part.platform;
    for (SuitePlan& suite : part.suites) {
      suite.on_base = suite.suite;
      suite.is_new = base && counterpart(suite.suite, plan.project, *base) == nullptr;
    }
    if (is_own) add_own_commands(*base, plan.project, !plan.named_tests.empty(), part);
  }
  if (!is_own) return;
  for (const config::Platform& platform : base->platforms) {
    if (item_named(plan.project.platforms, platform.name) == nullptr) {
      plan.left_out.push_back({platform.name, "", "only base's configuration has it"});
    }
  }
}

}  // namespace regraft::flow
