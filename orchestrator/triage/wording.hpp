// Recognising what GPU runtimes, drivers and sanitizers print, and reducing a failure's message to
// a signature. Text groups failures and spots a broken machine; it never excuses a failure.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/wording_rule.hpp"

namespace regraft::triage {

struct Diagnosis {
  std::string signature;
  Meaning meaning = Meaning::kProduct;
};

// Immutable, so threads may share one.
class Wording {
 public:
  // A repository's own rules come before the built-in ones, and the first that matches wins.
  // A pattern that does not compile is an input error.
  explicit Wording(const std::vector<WordingRule>& rules = {});
  ~Wording();

  [[nodiscard]] std::optional<Meaning> match(std::string_view line) const;
  [[nodiscard]] Diagnosis diagnose(std::string_view message) const;

 private:
  struct Patterns;
  [[nodiscard]] std::optional<std::size_t> first_rule(std::string_view line) const;

  std::unique_ptr<Patterns> patterns_;
};

}  // namespace regraft::triage
