#include "comparison/wavefronts.hpp"

#include <map>

#include "comparison/elf.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::comparison {
namespace {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";

// Each is followed by the text of its target triple.
struct BundleEntry {
  std::uint64_t offset;
  std::uint64_t size;
  std::uint64_t triple_size;
};

Status wavefront_error(const std::string& cause) { return {StatusCode::kInvalidArgument, cause}; }

// What follows each `key` in the MessagePack of a note.
std::vector<std::string_view> values_of(std::string_view note, std::string_view key) {
  std::vector<std::string_view> values;
  for (auto at = note.find(key); at != std::string_view::npos; at = note.find(key, at + 1)) {
    values.push_back(note.substr(at + key.size()));
  }
  return values;
}

std::uint32_t big_endian(std::string_view bytes) {
  std::uint32_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

// Of up to 32 bits, at the start of `value`. Anything else reads as the largest.
std::uint32_t number_at(std::string_view value) {
  const unsigned tag = big_endian(value.substr(0, 1));
  if (tag < 0x80) return tag;
  return tag >= 0xcc && tag <= 0xce ? big_endian(value.substr(1, 1U << (tag - 0xcc))) : UINT32_MAX;
}

// Of up to 65,535 bytes, at the start of `value`. Anything else reads as empty.
std::string_view text_at(std::string_view value) {
  const unsigned tag = big_endian(value.substr(0, 1));
  if (tag >> 5 == 5) return value.substr(1, tag & 31);
  if (tag != 0xd9 && tag != 0xda) return {};
  const std::size_t width = tag - 0xd8;
  return slice(value, 1 + width, big_endian(value.substr(1, width))).value_or("");
}

// Each key stands once in each kernel's map. Arguments have names too, so the symbol is taken.
Status read_resources(std::string_view note, std::vector<KernelResources>& kernels) {
  const auto symbols = values_of(note, "\xa7.symbol");
  const auto lds = values_of(note, "\xb9.group_segment_fixed_size");
  const auto scratch = values_of(note, "\xbb.private_segment_fixed_size");
  if (lds.size() != symbols.size() || scratch.size() != symbols.size()) {
    return wavefront_error("a kernel's metadata is incomplete");
  }
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const std::string_view symbol = text_at(symbols[i]);
    kernels.push_back({std::string(symbol.substr(0, symbol.rfind(".kd"))), number_at(lds[i]),
                       number_at(scratch[i])});
  }
  return {};
}

Result<CodeObject> read_code_object(std::string_view target, std::string_view elf) {
  const Result<Sections> notes = read_sections(elf, ".note");
  if (!notes.ok()) return notes.status();
  CodeObject object{std::string(target.substr(0, target.find(':'))), {}};
  for (const auto& [name, note] : *notes) {
    for (const std::string_view value : values_of(note, "\xaf.wavefront_size")) {
      object.wavefront_sizes.push_back(static_cast<int>(number_at(value)));
    }
    REGRAFT_RETURN_IF_FAILED(read_resources(note, object.kernels));
  }
  object.elf = elf;
  return object;
}

Status read_bundle(std::string_view bundle, std::vector<CodeObject>& objects) {
  const auto damaged = [] { return wavefront_error("an offload bundle is cut short or damaged"); };
  const auto count = read_at<std::uint64_t>(bundle, kBundleMagic.size());
  if (!count) return damaged();
  std::uint64_t at = kBundleMagic.size() + sizeof *count;
  for (std::uint64_t i = 0; i < *count; ++i) {
    const auto entry = read_at<BundleEntry>(bundle, at);
    if (!entry) return damaged();
    const auto triple = slice(bundle, at + sizeof *entry, entry->triple_size);
    const auto elf = slice(bundle, entry->offset, entry->size);
    if (!triple || !elf) return damaged();
    at += sizeof *entry + triple->size();
    const std::size_t target = triple->find("gfx");
    if (target == std::string_view::npos) continue;  // The host's entry.
    Result<CodeObject> object = read_code_object(triple->substr(target), *elf);
    if (!object.ok()) return object.status();
    objects.push_back(*std::move(object));
  }
  return {};
}

}  // namespace

Result<std::vector<CodeObject>> read_code_objects(std::string_view file) {
  std::vector<CodeObject> objects;
  for (auto at = file.find(kBundleMagic); at != std::string_view::npos;
       at = file.find(kBundleMagic, at + 1)) {
    REGRAFT_RETURN_IF_FAILED(read_bundle(file.substr(at), objects));
  }
  return objects;
}

Result<int> wavefront_size_of(std::string_view target) {
  // After "gfx" come the generation, then one character each for the minor version and stepping.
  if (target.starts_with("gfx") && target.size() == 6) return 64;
  if (target.starts_with("gfx1") && target.size() == 7) return 32;
  return wavefront_error("the wavefront size of " + std::string(target) + " is not known");
}

Result<std::string> check_wavefronts(std::span<const CodeObject> objects,
                                     std::span<const std::string> targets) {
  std::map<std::string, std::size_t> kernels;
  for (const CodeObject& object : objects) {
    const Result<int> expected = wavefront_size_of(object.target);
    if (!expected.ok()) return expected.status();
    for (const int size : object.wavefront_sizes) {
      if (size == *expected) continue;
      return wavefront_error("a kernel for " + object.target + " has wavefronts of " +
                             std::to_string(size) + ", not " + std::to_string(*expected));
    }
    kernels[object.target] += object.wavefront_sizes.size();
  }
  std::string report;
  for (const std::string& with_features : targets) {
    const std::string target = with_features.substr(0, with_features.find(':'));
    if (kernels[target] == 0) return wavefront_error("there is no kernel for " + target);
    report += "  " + target + ": " + std::to_string(kernels[target]) + " kernels, wavefronts of " +
              std::to_string(*wavefront_size_of(target)) + "\n";
  }
  return report;
}

}  // namespace regraft::kernels::comparison
