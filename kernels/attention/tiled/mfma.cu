// The tiled kernels on CDNA's MFMA: gfx90a and gfx942. For other targets they are stubs that trap,
// since ROCm's runtime wants code for the device in every object.
#define REGRAFT_STEP Mfma
#include "attention/tiled/amd_shapes.hpp"

namespace regraft::kernels::attention::fast {

const TiledKernels& mfma_kernels() { return KernelsOf<AmdShapes>::table(); }

}  // namespace regraft::kernels::attention::fast
