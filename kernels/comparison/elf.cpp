#include "comparison/elf.hpp"

#include <elf.h>

namespace regraft::kernels::comparison {

std::optional<std::string_view> slice(std::string_view bytes, std::uint64_t offset,
                                      std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return std::nullopt;
  return bytes.substr(offset, size);
}

Result<Sections> read_sections(std::string_view file, std::string_view prefix) {
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  if (!header || !file.starts_with(ELFMAG "\2\1")) {
    return Status(StatusCode::kInvalidArgument, "not a 64-bit little-endian ELF file");
  }
  const Status damaged(StatusCode::kInvalidArgument, "the ELF file is cut short or damaged");
  const auto table = slice(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
  if (!table) return damaged;
  const auto section_at = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(*table, index * sizeof(Elf64_Shdr));
  };
  const auto names_section = section_at(header->e_shstrndx);
  if (!names_section) return damaged;
  const auto names = slice(file, names_section->sh_offset, names_section->sh_size);
  if (!names) return damaged;

  Sections sections;
  for (std::size_t index = 0; const auto section = section_at(index); ++index) {
    const std::size_t end = names->find('\0', section->sh_name);
    if (end == std::string_view::npos) return damaged;
    const std::string name(names->substr(section->sh_name, end - section->sh_name));
    if (!name.starts_with(prefix)) continue;
    const auto contents = slice(file, section->sh_offset, section->sh_size);
    if (!contents) return damaged;
    sections[name] = *contents;
  }
  return sections;
}

}  // namespace regraft::kernels::comparison
