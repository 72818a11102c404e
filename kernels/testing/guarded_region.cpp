#include "testing/guarded_region.hpp"

#include <stdexcept>
#include <string>

#include "runtime/memory.hpp"
#include "testing/require.hpp"

#if defined(REGRAFT_EMULATED)
#include "emulator/guarded_pages.hpp"
#elif defined(REGRAFT_CUDA)
#include <cuda.h>
#include <dlfcn.h>

#include "runtime/gpu_api.hpp"
#endif

namespace regraft::kernels::testing {

#if defined(REGRAFT_EMULATED)

GuardedRegion map_guarded_region(std::size_t bytes) {
  const auto pages = require(emulator::map_guarded_pages(bytes));
  return {{pages.data(), [pages](std::byte*) { emulator::unmap_guarded_pages(pages); }},
          pages.size()};
}

#elif defined(REGRAFT_CUDA)

namespace {

// The driver is looked up at run time, so that the tests still start, and skip, without one.
template <class Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) throw std::runtime_error(std::string("the driver lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

#define REGRAFT_DRIVER(function) driver_function<decltype(function)>(#function)

void require_driver(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  throw std::runtime_error("cannot map guarded memory: CUDA driver error " +
                           std::to_string(result));
}

// Unmapping fails only after a fault, which has failed the test already.
void unmap_from_device(CUdeviceptr begin, std::size_t bytes, std::size_t guard) {
  if (!check_gpu(cudaDeviceSynchronize()).ok()) return;
  if (REGRAFT_DRIVER(cuMemUnmap)(begin, bytes) != CUDA_SUCCESS) return;
  REGRAFT_DRIVER(cuMemAddressFree)(begin - guard, bytes + 2 * guard);
}

}  // namespace

GuardedRegion map_guarded_region(std::size_t bytes) {
  CUmemAllocationProp memory{};
  memory.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  memory.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  require(check_gpu(cudaGetDevice(&memory.location.id)));
  require(check_gpu(cudaSetDevice(memory.location.id)));  // Creates the context.
  std::size_t page = 0;
  require_driver(REGRAFT_DRIVER(cuMemGetAllocationGranularity)(&page, &memory,
                                                               CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  bytes = (bytes + page - 1) / page * page;

  CUdeviceptr reserved = 0;
  CUmemGenericAllocationHandle handle = 0;
  const CUmemAccessDesc access{memory.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  require_driver(REGRAFT_DRIVER(cuMemAddressReserve)(&reserved, bytes + 2 * page, 0, 0, 0));
  const CUdeviceptr begin = reserved + page;
  require_driver(REGRAFT_DRIVER(cuMemCreate)(&handle, bytes, &memory, 0));
  require_driver(REGRAFT_DRIVER(cuMemMap)(begin, bytes, 0, handle, 0));
  require_driver(REGRAFT_DRIVER(cuMemRelease)(handle));  // The mapping keeps the memory alive.
  require_driver(REGRAFT_DRIVER(cuMemSetAccess)(begin, bytes, &access, 1));
  return {{reinterpret_cast<std::byte*>(begin),
           [=](std::byte*) { unmap_from_device(begin, bytes, page); }},
          bytes};
}

#else

GuardedRegion map_guarded_region(std::size_t bytes) {
  bytes = (bytes + 255) / 256 * 256;
  const std::shared_ptr<void> memory = require(allocate_device_memory("guarded buffer", bytes));
  return {std::static_pointer_cast<std::byte>(memory), bytes};
}

#endif

}  // namespace regraft::kernels::testing
