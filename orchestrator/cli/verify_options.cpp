#include "cli/verify_options.hpp"

#include "base/error.hpp"

namespace regraft::cli {

void VerifyOptions::declare(Arguments& arguments) {
  arguments.add_repeatable({"--test", "ID", "Run only this test; may be repeated"}, tests_);
  arguments.add_repeatable({"--platform", "NAME", "Run only on this platform; may be repeated"},
                           platforms_);
  arguments.flag("--all", all_, "Run every suite, whatever paths changed");
  arguments.flag("--prove", prove_, "Also run head's tests on base, to show what the change fixes");
  arguments.add({"--max-reruns", "N", "Reruns for one test, both sides together (default 100)"},
                max_reruns_);
  arguments.add({"--rerun-time", "DURATION", "Time for reruns on each platform (default 2h)"},
                rerun_time_);
}

void VerifyOptions::apply(flow::VerifyRequest& request) const {
  if (max_reruns_ > config::kMaxReruns) {
    throw input_error("--max-reruns may be {} at most", config::kMaxReruns);
  }
  request.tests = tests_;
  request.platforms = platforms_;
  request.all = all_;
  request.prove = prove_;
  if (max_reruns_) request.max_reruns = static_cast<int>(*max_reruns_);
  request.rerun_time = rerun_time_;
}

}  // namespace regraft::cli
