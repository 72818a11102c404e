// What the other release branches took from trunk.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "flow/backport/target.hpp"

namespace regraft::flow {

// For each of trunk's commits, the siblings in this clone whose messages say that they hold a copy.
[[nodiscard]] std::map<const git::Entry*, std::vector<std::string>> taken_by_siblings(
    git::Repository& repository, const Target& target, const git::Branch& trunk);

}  // namespace regraft::flow
