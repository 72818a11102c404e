# Installs the public headers and the package that find_package(RegraftKernels) reads.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/RegraftKernels)
configure_package_config_file(cmake/RegraftKernelsConfig.cmake.in RegraftKernelsConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(RegraftKernelsConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS regraft_kernels EXPORT RegraftKernels COMPONENT kernels)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT kernels)
install(EXPORT RegraftKernels NAMESPACE Regraft:: FILE RegraftKernelsTargets.cmake
        DESTINATION ${package_dir} COMPONENT kernels)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/RegraftKernelsConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/RegraftKernelsConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT kernels)
