#include "cli/run_files.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "report/verification.hpp"

namespace regraft::cli {

void RunFiles::declare(Arguments& arguments) {
  arguments.add({"--junit", "FILE", "Also write the verdicts as JUnit XML"}, junit_);
  arguments.add({"--markdown", "FILE", "Also write a summary in Markdown"}, markdown_);
}

void RunFiles::clear() const {
  for (const std::string& file : {junit_, markdown_}) {
    try {
      if (!file.empty() && !std::filesystem::is_fifo(file)) write_file(file, "");
    } catch (const Error& error) {
      throw input_error("{}", error.what());
    }
  }
}

void RunFiles::write(store::Database& database, const Verification& verification) const {
  if (!junit_.empty()) {
    write_file(junit_, report::verification_junit(verification,
                                                  store::passed_tests(database, verification.run)));
  }
  if (!markdown_.empty()) write_file(markdown_, report::verification_markdown(verification));
}

}  // namespace regraft::cli
