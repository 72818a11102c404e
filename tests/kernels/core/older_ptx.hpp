// A kernel that is built with machine code for sm_90 and sm_80, and with PTX for sm_80 alone.
#pragma once

namespace regraft::kernels::testing {

using ReportingKernel = void (*)(int*);

// It stores the compute capability that it was compiled for.
ReportingKernel capability_reporter();

}  // namespace regraft::kernels::testing
