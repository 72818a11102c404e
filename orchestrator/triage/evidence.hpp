// All that is known of one test on one device: what the rule judges.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/verification.hpp"
#include "model/wording_rule.hpp"

namespace regraft::triage {

// What an attempt runs on.
enum class Subject {
  kHead,
  kBase,
  kOverlay,  // Base with head's tests laid over it. It can show a fix, and never excuses a failure.
};

enum class Setting {
  kBatch,  // Among all the tests that first ran with it.
  kAlone,  // By id, with at most the other tests in question.
};

using SignatureCounts = std::map<std::string, int>;

struct Observations {
  Tally batch{};
  Tally alone{};
  SignatureCounts signatures{};
  int skips = 0;
  int lost = 0;  // Attempts that gave no result.
  int infrastructure = 0;
  bool absent_from_batch = false;  // The suite ran to its end without the test.
  bool absent_alone = false;
  bool unbuildable = false;

  [[nodiscard]] Tally total() const { return batch + alone; }
  [[nodiscard]] bool absent() const { return absent_from_batch || absent_alone; }
  [[nodiscard]] int fruitless() const { return skips + lost + infrastructure; }
  // `signature` matters only for a failure.
  void add(Setting setting, Outcome outcome, const std::string& signature = {});
};

// Stored attempts on base and its recent ancestors.
struct History {
  int passes = 0;
  SignatureCounts failures{};
  std::optional<Outcome> latest{};

  // The attempts that bear on these failures. Those that failed another way are left out, and
  // where no others failed nothing is left: the wording may simply be another reporter's.
  [[nodiscard]] Tally about(const SignatureCounts& signatures) const;
};

struct Evidence {
  Observations head{};
  Observations base{};
  Observations overlay{};
  History history{};
  std::optional<Outcome> recorded{};    // When the whole suite ran at this very base.
  bool separable = true;                // It can run by id, and its batch holds other tests.
  Meaning meaning = Meaning::kProduct;  // Of head's latest failure.
  int reruns = 0;                       // That the rule has asked for and been given.

  [[nodiscard]] Observations& of(Subject subject);
  [[nodiscard]] const Observations& of(Subject subject) const;
};

}  // namespace regraft::triage
