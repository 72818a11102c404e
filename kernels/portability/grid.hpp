// A barrier for all the blocks of a cooperative launch, which only CUDA has. For .cu files only.
#pragma once

#include "portability/device.hpp"

#ifdef REGRAFT_CUDA
#define _CG_LIMIT_INCLUDED_DEPENDENCIES  // Its C++ library takes seconds to parse.
#include <cooperative_groups.h>
#endif

namespace regraft::kernels {

// Also orders the grid's accesses to global memory. Other backends refuse the launch.
REGRAFT_DEVICE void sync_grid() {
#ifdef REGRAFT_CUDA
  cooperative_groups::this_grid().sync();
#endif
}

}  // namespace regraft::kernels
