# Support for tests of the kernels, with GoogleTest's main(). Never installed.
find_package(GTest REQUIRED)

add_library(regraft_kernels_testing STATIC)
regraft_kernel_target(regraft_kernels_testing
  device_test.cpp guarded_buffer.cpp guarded_region.cpp values.cpp)
set_source_files_properties(guarded_buffer.cpp values.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(regraft_kernels_testing
  PUBLIC regraft_kernels_runtime GTest::gtest GTest::gtest_main PRIVATE ${CMAKE_DL_LIBS})

add_library(regraft_softmax_testing STATIC)
regraft_kernel_target(regraft_softmax_testing softmax_check.cpp)
target_compile_options(regraft_softmax_testing PRIVATE -O1)
target_link_libraries(regraft_softmax_testing PUBLIC regraft_kernels_softmax regraft_kernels_testing)

add_library(regraft_attention_testing STATIC)
regraft_kernel_target(regraft_attention_testing attention/case.cpp attention/run.cpp)
set_source_files_properties(attention/case.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(regraft_attention_testing
  PUBLIC regraft_kernels_attention regraft_kernels_testing)

add_library(regraft_fusion_testing STATIC)
regraft_kernel_target(regraft_fusion_testing traced_graph.cpp)
target_link_libraries(regraft_fusion_testing PUBLIC regraft_kernels_fusion regraft_kernels_testing)
