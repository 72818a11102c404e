# The test support that needs no GoogleTest, which `regraft-kernels check` uses too. Never installed.
add_library(regraft_guarded_memory STATIC EXCLUDE_FROM_ALL)
regraft_kernel_target(regraft_guarded_memory
  testing/guarded_buffer.cpp testing/guarded_region.cpp testing/values.cpp)
set_source_files_properties(testing/guarded_buffer.cpp testing/values.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(regraft_guarded_memory PUBLIC regraft_kernels_runtime PRIVATE ${CMAKE_DL_LIBS})

add_library(regraft_attention_reference STATIC EXCLUDE_FROM_ALL)
regraft_kernel_target(regraft_attention_reference
  testing/attention/case.cpp testing/attention/device_run.cpp)
set_source_files_properties(testing/attention/case.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(regraft_attention_reference
  PUBLIC regraft_kernels_attention regraft_guarded_memory)
