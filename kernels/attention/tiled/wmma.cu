// The tiled kernels on RDNA 3's WMMA: gfx1100. For other targets they are stubs that trap,
// since ROCm's runtime wants code for the device in every object.
#define REGRAFT_STEP Wmma
#include "attention/tiled/amd_shapes.hpp"

namespace regraft::kernels::attention::fast {

const TiledKernels& wmma_kernels() { return KernelsOf<AmdShapes>::table(); }

}  // namespace regraft::kernels::attention::fast
