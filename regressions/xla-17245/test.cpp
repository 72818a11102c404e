// A build is compared with a reference that was linked, or not, as it was.
#include "comparison/toolkit.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::comparison {
namespace {

using testing::require;

// Division of doubles calls a routine, which linking leaves as a section of its own.
constexpr const char* kDivision = R"(
.version 8.0
.target sm_80
.address_size 64
.visible .entry divide(.param .u64 pair) {
  .reg .b64 address;
  .reg .f64 a, b;
  ld.param.u64 address, [pair];
  ld.v2.f64 {a, b}, [address];
  div.rn.f64 a, a, b;
  st.f64 [address], a;
  ret;
}
)";

TEST(Xla17245, AReferenceIsLinkedOnlyIfTheBuildIs) {
  EXPECT_EQ(reference_for({Compiler::kNvcc, Linker::kNone}).linker, Linker::kNone);
  EXPECT_EQ(reference_for({Compiler::kNvcc, Linker::kNvlink}).linker, Linker::kNvlink);
  EXPECT_EQ(reference_for({Compiler::kNvJitLink, Linker::kNvJitLink}).linker, Linker::kNvlink);
}

TEST(Xla17245, RealBuildsAgreeWithTheirLikeAndNotOtherwise) {
  const auto toolkit = find_toolkit();
  if (!toolkit) GTEST_SKIP() << "needs the CUDA Toolkit's nvcc, ptxas and nvlink";
  ModuleBuilder builder(*toolkit, "sm_90", kDivision);
  for (const Route route : routes_to_compare()) {
    EXPECT_EQ(builder.compare_with_reference(route).status().message(), "");
  }
  EXPECT_FALSE(compare_builds(require(builder.build({Compiler::kPtxas, Linker::kNone})),
                              require(builder.build({Compiler::kPtxas, Linker::kNvlink})))
                   .ok());
}

}  // namespace
}  // namespace regraft::kernels::comparison
