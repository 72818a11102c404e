// All that is known of one test on one device: what the rule judges.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/verification.hpp"
#include "model/wording_rule.hpp"
#include "triage/severity.hpp"

namespace regraft::triage {

// What an attempt runs on.
enum class Subject : std::uint8_t {
  kHead,
  kBase,
  kOverlay,  // Base with head's tests laid over it. It can show a fix, and never excuses a failure.
};

enum class Setting : std::uint8_t {
  kBatch,  // Among all the tests that first ran with it.
  kAlone,  // By id, with at most the other tests in question.
};

struct Rerun {
  Subject subject;
  Setting setting;

  friend bool operator==(Rerun, Rerun) = default;
};

struct Failure {
  std::string signature{};
  Severity severity{};
  std::string statement{};  // Where the message quotes it.
};

using SignatureCounts = std::map<std::string, int>;

struct Observations {
  Tally batch{};
  Tally alone{};
  std::vector<Failure> failures{};  // In their order.
  SignatureCounts signatures{};
  Severity worst{};
  int skips = 0;
  int lost = 0;  // Attempts that gave no result.
  int infrastructure = 0;
  bool absent_from_batch = false;  // The suite ran to its end without the test.
  bool absent_alone = false;
  bool unbuildable = false;

  [[nodiscard]] Tally total() const { return batch + alone; }
  [[nodiscard]] bool absent() const { return absent_from_batch || absent_alone; }
  [[nodiscard]] int fruitless() const { return skips + lost + infrastructure; }
  // Whether anything shows what this side does with the test.
  [[nodiscard]] bool tried() const { return total().runs + skips > 0 || absent() || unbuildable; }
};

// Stored attempts on base and its recent ancestors.
struct History {
  int passes = 0;
  SignatureCounts failures{};
  std::optional<Outcome> latest{};
  Severity worst{};
  bool passed_at_base = false;  // A run at this very base saw it pass, and never fail.

  // The attempts that bear on these failures. Those that failed another way are left out, and
  // where no others failed nothing is left: the wording may simply be another reporter's.
  [[nodiscard]] Tally about(const SignatureCounts& signatures) const;
};

struct Evidence {
  struct Step {
    Rerun where;
    bool failed;
    bool is_comparable = true;  // False where the device was given up before base ran.
  };

  Observations head{};
  Observations base{};
  Observations overlay{};
  std::vector<Step> steps{};  // Every pass and failure of today, in their order.
  History history{};
  std::optional<Outcome> recorded{};    // When the whole suite ran at this very base.
  bool recorded_failure = false;        // An attempt failed then, whether or not another passed.
  bool separable = true;                // It can run by id, and its batch holds other tests.
  Meaning meaning = Meaning::kProduct;  // Of head's latest failure.
  bool hangs = false;                   // That failure used up the suite's time-out.
  bool noisy_day = false;               // Several tests of its suite flake on base unexpectedly.
  bool corroborated = false;            // Tests that crash like it kept doing so through reruns.
  int reruns = 0;                       // That the rule has asked for and been given.

  // `failure` matters only for that outcome.
  void add(Rerun where, Outcome outcome, Failure failure = {});

  [[nodiscard]] Observations& of(Subject subject);
  [[nodiscard]] const Observations& of(Subject subject) const;
  [[nodiscard]] bool can_run_alone() const { return separable && !head.absent_alone; }
  // By id where that is possible.
  [[nodiscard]] Setting cheapest() const {
    return can_run_alone() ? Setting::kAlone : Setting::kBatch;
  }
};

}  // namespace regraft::triage
