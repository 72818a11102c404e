// The order in which a suite's reruns are made.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "triage/casebook.hpp"

namespace regraft::triage {

// Makes one attempt of these tests, or of their whole batch, and adds it to the casebook.
using Attempter = std::function<void(Rerun, const std::vector<std::string>& tests)>;

// Serves the casebook's requests, the two sides in turn, until it has none or time is up. A hang
// that has struck twice on head and never on base is followed past that time, for one test.
void make_reruns(Casebook& casebook, const std::function<bool()>& time_is_up,
                 const Attempter& attempt);

}  // namespace regraft::triage
