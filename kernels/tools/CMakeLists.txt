add_library(regraft_config_table STATIC)
regraft_kernel_target(regraft_config_table config_table.cpp csv.cpp whole_number.cpp)
target_link_libraries(regraft_config_table PUBLIC regraft_kernels_config)

add_executable(regraft-kernels)
regraft_kernel_target(regraft-kernels check.cpp device_report.cpp main.cpp)
target_compile_definitions(regraft-kernels PRIVATE REGRAFT_KERNELS_VERSION="${PROJECT_VERSION}")
target_link_libraries(regraft-kernels PRIVATE regraft_attention_reference regraft_config_table)
install(TARGETS regraft-kernels COMPONENT kernels)
