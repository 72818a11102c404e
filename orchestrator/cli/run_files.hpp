// The options that write a run to files, for use as a step of another CI.
#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::cli {

class RunFiles {
 public:
  void declare(Arguments& arguments);
  // Empties the files, so that a bad path is refused before the work and no old result outlives it.
  void clear() const;
  void write(store::Database& database, const Verification& verification) const;

 private:
  std::string junit_;
  std::string markdown_;
};

}  // namespace regraft::cli
