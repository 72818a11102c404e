// Device memory and transfers, checked like launches: a failure names `operation`.
#pragma once

#include <cstddef>
#include <memory>

#include "regraft/status.hpp"
#include "regraft/stream.hpp"

namespace regraft::kernels {

struct ReleaseDeviceMemory {
  std::size_t bytes = 0;
  void operator()(void* memory) const;
};

// Releasing it waits for the work that may still use it.
using DeviceMemory = std::unique_ptr<void, ReleaseDeviceMemory>;

// Uninitialised, and aligned to at least 16 bytes. Zero bytes give a null pointer.
Result<DeviceMemory> allocate_device_memory(const char* operation, std::size_t bytes);

// Copies between any two of host and device after the stream's earlier work, and waits.
Status copy_bytes(const char* operation, void* to, const void* from, std::size_t bytes,
                  Stream stream = {});

// Queues a fill of device memory.
Status fill_bytes(const char* operation, void* to, unsigned char byte, std::size_t bytes,
                  Stream stream = {});

}  // namespace regraft::kernels
