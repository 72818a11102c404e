// Gives a fuzz target each file of a folder, in place of libFuzzer.

#include <fmt/core.h>

#include <cstdint>

#include "base/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  int replayed = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[argc - 1])) {
    fmt::print(stderr, "{}\n", entry.path().string());
    const std::string input = regraft::read_file(entry.path(), 1'000'000);
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    ++replayed;
  }
  return replayed > 0 ? 0 : 1;
}
