regraft_kernel_test(launch_config_tests ONCE SOURCES launch_config_test.cpp config_table_test.cpp
  LINKS regraft_config_table)

add_dependencies(launch_config_tests regraft-kernels)
if(REGRAFT_BACKEND STREQUAL "emulated")
  add_test(NAME regraft-kernels.device COMMAND regraft-kernels)
  set_tests_properties(regraft-kernels.device PROPERTIES LABELS kernels
    ENVIRONMENT REGRAFT_EMULATOR_LANES=64
    PASS_REGULAR_EXPRESSION "emulated-wave64\n +warp size +64\n.*block 256, 4 warps, 256 threads")
  add_test(NAME regraft-kernels.check COMMAND regraft-kernels check)
  set_tests_properties(regraft-kernels.check PROPERTIES LABELS kernels
    ENVIRONMENT REGRAFT_EMULATOR_LANES=64
    PASS_REGULAR_EXPRESSION "mfma: [0-9]+ cases right; forward .*portable: .*Every path is right")
endif()
