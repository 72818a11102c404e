#include "triage/wording.hpp"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "triage/signature.hpp"

namespace regraft::triage {
namespace {

// A faulty memory cell is reported in the words of a faulty kernel, so the machine's rules lead.
std::vector<WordingRule> built_in_rules() {
  using enum Meaning;
  return {
      {"[DS]RAM ECC failure|uncorrectable ECC error|ECC[Uu]ncorrectable|ErrorECCNotCorrectable",
       kInfrastructure},
      {"HW Exception by GPU node.*reason ?: ?ECC", kInfrastructure},
      {R"(Xid \([^)]*\): (48|63|64|74|79|94|95|119),|GPU has fallen off the bus)", kInfrastructure},
      {"driver version is insufficient|Driver/library version mismatch", kInfrastructure},

      {R"(^=========.*(Invalid __\w+__ (read|write|atomic)|Leaked [1-9]|Uninitialized __))",
       kFinding},
      {R"(^=+\d*=+ (ERROR|RACECHECK) SUMMARY: [1-9])", kFinding},
      {R"(^(==\d+== ?)?(ERROR|WARNING): (Address|Leak|Thread|Memory)Sanitizer)", kFinding},
      {R"(^\S+:\d+:\d+: runtime error: )", kFinding},

      {"an illegal (memory access|instruction) was encountered|(cuda|hip)ErrorIllegalAddress",
       kPoison},
      {"device-side assert triggered|unspecified launch failure|error: misaligned address",
       kPoison},
      {"Memory access fault by GPU node", kPoison},
      {"HSA_STATUS_ERROR_(MEMORY_APERTURE_VIOLATION|MEMORY_FAULT|ILLEGAL_INSTRUCTION|EXCEPTION)",
       kPoison},
      {R"(Xid \([^)]*\): (13|31|43|45|68|109),)", kPoison},

      {"HW Exception by GPU node.*GPU Hang|the launch timed out and was terminated", kUnclear},
      {"(CUDA|HIP)( error:)? out of memory|hipErrorOutOfMemory|HSA_STATUS_ERROR_OUT_OF_RESOURCES",
       kUnclear},
      {"Watchdog caught collective operation timeout", kUnclear},

      {"no (CUDA|ROCm)-capable device is detected|No (HIP|CUDA) GPUs are available", kEnvironment},
      {"no usable device|(cuda|hip)Error(NoDevice|InvalidDevice)", kEnvironment},
      {R"(devices?(\(s\))? (is/are|is|are) busy or unavailable)", kEnvironment},
      {"invalid device function|no kernel image is available", kEnvironment},
      {R"(GLIBC(XX)?_[\d.]+' not found|cannot open shared object file)", kEnvironment},
      {"Exec format error", kEnvironment},  // Built for another processor.
      {"(?i)nccl.*(unhandled system error|remote process exited or there was a network error)",
       kEnvironment},
      {R"(^\S*sh: (line )?\d+: .*: (command )?not found$|exit status 12[67]\b)", kEnvironment},

      {"too many resources requested for launch", kProduct},
  };
}

RE2::Options byte_options() {
  RE2::Options options(RE2::Latin1);  // Logs hold any bytes.
  options.set_log_errors(false);
  options.set_max_mem(std::int64_t{64} << 20U);
  return options;
}

}  // namespace

struct Wording::Patterns {
  RE2::Set set{byte_options(), RE2::UNANCHORED};
  std::vector<Meaning> meanings;
};

Wording::Wording(const std::vector<WordingRule>& rules) : patterns_(std::make_unique<Patterns>()) {
  for (const std::vector<WordingRule>& some : {rules, built_in_rules()}) {
    for (const WordingRule& rule : some) {
      std::string problem;
      if (patterns_->set.Add(rule.pattern, &problem) < 0) {
        throw input_error("cannot use the wording pattern \"{}\": {}", rule.pattern, problem);
      }
      patterns_->meanings.push_back(rule.meaning);
    }
  }
  if (!patterns_->set.Compile()) throw input_error("the wording patterns are too large to compile");
}

Wording::~Wording() = default;

std::optional<std::size_t> Wording::first_rule(std::string_view line) const {
  std::vector<int> rules;
  if (!patterns_->set.Match({line.data(), line.size()}, &rules)) return std::nullopt;
  return static_cast<std::size_t>(*std::ranges::min_element(rules));
}

std::optional<Meaning> Wording::match(std::string_view line) const {
  const auto rule = first_rule(line);
  return rule ? std::optional(patterns_->meanings[*rule]) : std::nullopt;
}

Diagnosis Wording::diagnose(std::string_view message) const {
  std::optional<std::size_t> best;
  std::string_view telling;
  for (const std::string_view line : split_lines(message)) {
    if (const auto rule = first_rule(line); rule && (!best || *rule < *best)) {
      best = rule;
      telling = line;
    }
  }
  if (!best) return {signature_of(message)};
  // After a fault, the rest of a message is noise, and its one line groups it across tests.
  const Meaning meaning = patterns_->meanings[*best];
  return {signature_of(meaning == Meaning::kProduct ? message : telling), meaning};
}

}  // namespace regraft::triage
