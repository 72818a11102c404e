// The overview's list of what needs a person now.
#pragma once

#include "dashboard/parts.hpp"

namespace regraft::dashboard {

class Attention {
 public:
  // `where` is the branch or the like, and `what` says more.
  void add(State state, const Url& link, std::string_view title, std::string_view where,
           std::string_view what, UnixTime time);
  // Stuck backports, runs that nothing settled, and missing follow-ups.
  void add_unfinished_work(const Request& request);

  // The gravest first.
  void show(View& page) &&;

 private:
  std::vector<std::pair<State, View>> items_;
};

// "Softmax.Odd, Softmax.Even and 3 more": the tests to blame for a run's state; else what it left
// out, or why it stopped.
[[nodiscard]] std::string blame(store::Database& database, RunId run, const std::string& platform);

}  // namespace regraft::dashboard
