# A project that knows the kernels only as an installed package.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

find_package(RegraftKernels 0.1 REQUIRED)

# No public header may need a header that was not installed.
get_target_property(include_dir Regraft::kernels_runtime INTERFACE_INCLUDE_DIRECTORIES)
list(GET include_dir 0 include_dir)
file(GLOB headers RELATIVE ${include_dir} ${include_dir}/regraft/*.hpp)
list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
file(WRITE ${PROJECT_BINARY_DIR}/every_header.cpp ${headers})

add_executable(consumer main.cpp ${PROJECT_BINARY_DIR}/every_header.cpp)
target_compile_definitions(consumer PRIVATE PACKAGE_BACKEND="${RegraftKernels_BACKEND}")
target_link_libraries(consumer PRIVATE Regraft::kernels)
