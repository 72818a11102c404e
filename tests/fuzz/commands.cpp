#include "service/commands.hpp"

#include <algorithm>

#include "target.hpp"

void regraft::fuzz(std::string_view input) {
  for (const BackportOrder& order : service::parse_commands(input).backports) {
    require(order.target.empty() || service::is_branch_name(order.target), "a target is a branch");
    require(!order.target.starts_with('-'), "a target is no option");
    require(std::ranges::all_of(order.changes, service::is_change_name), "changes are well formed");
  }
}
