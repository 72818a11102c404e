#include "runtime/memory.hpp"

#include "runtime/backend.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels {

void ReleaseDeviceMemory::operator()(void* memory) const { backend::release(memory, bytes); }

Result<DeviceMemory> allocate_device_memory(const char* operation, std::size_t bytes) {
  if (bytes == 0) return DeviceMemory();
  const Result<void*> memory = backend::allocate(bytes);
  if (!memory.ok()) return in_operation(operation, memory.status());
  return DeviceMemory(*memory, ReleaseDeviceMemory{bytes});
}

Status copy_bytes(const char* operation, void* to, const void* from, std::size_t bytes,
                  Stream stream) {
  if (bytes == 0) return {};
  return in_operation(operation, backend::copy(to, from, bytes, stream));
}

Status fill_bytes(const char* operation, void* to, unsigned char byte, std::size_t bytes,
                  Stream stream) {
  if (bytes == 0) return {};
  return in_operation(operation, backend::fill(to, byte, bytes, stream));
}

}  // namespace regraft::kernels
