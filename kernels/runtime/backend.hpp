// What each backend implements, besides current_device(). Messages give only the cause; the callers
// in this folder add the operation.
#pragma once

#include <cstddef>

#include "runtime/launch.hpp"

namespace regraft::kernels::backend {

// Every extent of `shape` is between 1 and 2^31 - 1.
Status launch(const KernelCall& call, const LaunchShape& shape, Stream stream);
Result<int> loaded_capability(void (*kernel)());
Result<bool> can_schedule(void (*kernel)(), const LaunchShape& shape);
Status synchronize(Stream stream);
// Whether the stream records a graph instead of running, in which case it cannot be waited for.
Result<bool> is_capturing(Stream stream);

Result<void*> allocate(std::size_t bytes);
void release(void* memory, std::size_t bytes);
// Between any two of host and device. Returns once the copy is complete.
Status copy(void* to, const void* from, std::size_t bytes, Stream stream);
Status fill(void* to, unsigned char byte, std::size_t bytes, Stream stream);

}  // namespace regraft::kernels::backend
