#include "emulator/guarded_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <limits>
#include <string>

namespace regraft::kernels::emulator {
namespace {

// Wider than a page, so that an index that is off by some rows still lands in it.
constexpr std::size_t kGuardBytes = std::size_t{256} << 10;

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

Status no_room_for(std::size_t bytes) {
  return {StatusCode::kOutOfMemory, "cannot map " + std::to_string(bytes) + " bytes"};
}

}  // namespace

Result<std::span<std::byte>> map_guarded_pages(std::size_t bytes) {
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) return no_room_for(bytes);
  const std::size_t usable = (bytes + page_bytes() - 1) / page_bytes() * page_bytes();
  void* mapping = mmap(nullptr, usable + 2 * kGuardBytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return no_room_for(bytes);
  const std::span pages(static_cast<std::byte*>(mapping) + kGuardBytes, usable);
  if (mprotect(pages.data(), usable, PROT_READ | PROT_WRITE) != 0) {
    unmap_guarded_pages(pages);
    return no_room_for(bytes);
  }
  return pages;
}

void unmap_guarded_pages(std::span<std::byte> inside) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(inside.data()) % page_bytes();
  munmap(inside.data() - lead - kGuardBytes, lead + inside.size() + 2 * kGuardBytes);
}

}  // namespace regraft::kernels::emulator
