#include "worker/suite/run_suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "triage/test_ids.hpp"
#include "worker/suite/groups.hpp"
#include "worker/suite/process.hpp"

namespace regraft::worker {
namespace {

template <class T>
void move_to_end(std::vector<T>& from, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

// Head and base lie in different folders, which must not make one failure read as two.
void make_paths_relative(std::string& text, const Path& root) {
  if (text.empty()) return;
  text = replace_all(replace_all(text, root.native() + "/", ""), root.native(), ".");
  text = replace_all(text, root.parent_path().native(), "..");
}

// The processes that one request takes, and their results as one batch.
class SuiteRun {
 public:
  SuiteRun(const runner::RunRequest& request, const TreeFolder& tree, Shell& shell,
           const TextSink& output)
      : suite_(request.suite), asked_(request.tests), tree_(tree), shell_(shell), output_(output) {
    progress_.is_part = request.purpose == runner::RunRequest::Purpose::kPart;
    std::set<std::string_view> known;
    for (const std::string& test : asked_) {
      const std::string_view name = results::shared_name(test);
      if (known.insert(name).second) names_.emplace_back(name);
      has_namesakes_ = has_namesakes_ || name != test;
    }
  }

  Batch run() && {
    if (selection_cost(suite_, names_) > kSelectionBudget) {
      run_in_pieces();
    } else {
      run_to_the_end(names_, suite_.timeout);
    }
    progress_.places.tell_apart(all_.results, asked_);
    if (progress_.is_part) {
      triage::TestIds listed;
      std::ignore = listed.match(asked_);
      listed.match(all_, {});
    }
    account_for_asked();
    for (const TestResult& result : all_.results) {
      if (commands_.empty() || result.outcome == Outcome::kPassed) continue;
      const auto command =
          commands_.find({result.place, std::string(results::shared_name(result.id))});
      if (command != commands_.end()) all_.commands[result.id] = command->second;
    }
    return std::move(all_);
  }

 private:
  void add(ProcessResult part) {
    move_to_end(part.batch.results, all_.results);
    move_to_end(part.batch.not_run, all_.not_run);
    move_to_end(part.batch.absent, all_.absent);
    commands_.merge(part.commands);
    all_.problem = std::move(part.batch.problem);
    all_.problem_kind = part.batch.problem_kind;
    all_.timed_out = all_.timed_out || part.batch.timed_out;
    if (!part.batch.exit.ok()) all_.exit = part.batch.exit;
  }

  // The names in groups that no process may divide. A rerun's fixtures come along by themselves.
  [[nodiscard]] TestGroups groups_of_names() const {
    std::vector<results::ListedTest> tests;
    std::set<std::string_view> left(names_.begin(), names_.end());
    if (progress_.is_part && suite_.kind == config::SuiteKind::kCtest) {
      tests = list_process(suite_, {}, tree_, shell_, output_).tests;
      std::erase_if(tests, [&](const auto& test) { return !left.contains(test.id); });
      for (const results::ListedTest& test : tests) left.erase(test.id);
    }
    for (const std::string& name : names_) {
      if (left.contains(name)) tests.push_back({name});
    }
    return groups_of(tests);
  }

  // More tests than one process can be told of.
  void run_in_pieces() {
    const Stopwatch watch;
    TestGroups pieces;
    std::size_t cost = 0;
    const auto place = [&](const std::vector<std::string>& tests) {
      const std::size_t more = selection_cost(suite_, tests);
      if (pieces.empty() || cost + more > kSelectionBudget) {
        pieces.emplace_back();
        cost = 0;
      }
      cost += more;
      pieces.back().insert(pieces.back().end(), tests.begin(), tests.end());
    };
    for (const std::vector<std::string>& group : groups_of_names()) {
      if (selection_cost(suite_, group) <= kSelectionBudget) {
        place(group);
      } else {
        for (const std::string& test : group) place({test});
      }
    }
    for (const std::vector<std::string>& piece : pieces) {
      if (all_.problem.empty() && !all_.timed_out) {
        run_to_the_end(piece, suite_.timeout - watch.elapsed());
      } else {
        all_.not_run.insert(all_.not_run.end(), piece.begin(), piece.end());
      }
    }
  }

  // A script may stop at a program with a failing test. It is run again, passing over what has
  // run, until it ends well or shows nothing new.
  void run_to_the_end(const std::vector<std::string>& names, Duration timeout) {
    constexpr int kMaxProcesses = 100;
    std::set<std::pair<std::uint32_t, std::string>> seen;
    for (int processes = 0; processes < kMaxProcesses; ++processes) {
      ProcessResult part = run_process(suite_, names, timeout, progress_, tree_, shell_, output_);
      Batch& batch = part.batch;
      const bool repeats = std::erase_if(batch.results, [&](const TestResult& result) {
                             return !seen.empty() && seen.contains({result.place, result.id});
                           }) > 0;
      // A part does not know which of its tests have namesakes in later programs.
      const bool lacks_some = names.empty() || progress_.is_part || has_namesakes_ ||
                              !batch.not_run.empty() || !batch.absent.empty();
      const bool go_on = part.can_go_on && lacks_some && !(repeats && batch.results.empty());
      if (!go_on && !part.starts_over) return add(std::move(part));
      for (const TestResult& result : batch.results) seen.emplace(result.place, result.id);
      add(std::move(part));
    }
    all_.problem =
        fmt::format("the suite was still stopping at failures after {} starts", kMaxProcesses);
  }

  // Puts each test that was asked for, under its full id, in one of the batch's three lists.
  void account_for_asked() {
    if (asked_.empty()) return;
    const std::set<std::string_view> wanted(asked_.begin(), asked_.end());
    const bool keeps_all = keeps_unasked(suite_, progress_);
    const auto listed_id = [&](const TestResult& result) -> std::string_view {
      return progress_.is_part ? results::listed_id(result.id) : result.id;
    };
    std::erase_if(all_.results, [&](const TestResult& result) {
      return !keeps_all && !wanted.contains(result.id) && !wanted.contains(listed_id(result)) &&
             triage::masked_form(result.id).empty();
    });
    std::set<std::string_view> settled;
    for (const TestResult& result : all_.results) settled.insert({result.id, listed_id(result)});
    const std::set<std::string, std::less<>> unreached(all_.not_run.begin(), all_.not_run.end());
    const std::set<std::string, std::less<>> absent(all_.absent.begin(), all_.absent.end());
    all_.not_run.clear();
    all_.absent.clear();
    for (const std::string& test : asked_) {
      if (!settled.insert(test).second) continue;
      // In neither list, only a namesake ran: that shows its absence where nothing stopped early.
      const std::string_view name = results::shared_name(test);
      const bool is_absent = !unreached.contains(name) &&
                             (absent.contains(name) || (all_.exit.ok() && all_.problem.empty()));
      (is_absent ? all_.absent : all_.not_run).push_back(test);
    }
  }

  const config::Suite& suite_;
  const std::vector<std::string>& asked_;
  const TreeFolder& tree_;
  Shell& shell_;
  const TextSink& output_;
  std::vector<std::string> names_;  // What the framework calls the tests that were asked for.
  bool has_namesakes_ = false;
  SuiteProgress progress_;
  Batch all_;
  decltype(ProcessResult::commands) commands_;
};

}  // namespace

Batch run_suite(const runner::RunRequest& request, const TreeFolder& tree, Shell& shell,
                const TextSink& output) {
  const Stopwatch watch;
  Batch batch = SuiteRun(request, tree, shell, output).run();
  batch.duration = watch.elapsed();
  make_paths_relative(batch.problem, tree.root());
  for (TestResult& result : batch.results) make_paths_relative(result.message, tree.root());
  if (!request.suite.report && !batch.results.empty())
    batch.results.front().duration = batch.duration;
  return batch;
}

}  // namespace regraft::worker
