regraft_kernel_library(runtime SOURCES launch.cpp memory.cpp)

string(TOUPPER ${REGRAFT_BACKEND} backend)
target_compile_definitions(regraft_kernels_runtime PUBLIC $<BUILD_INTERFACE:REGRAFT_${backend}>)
target_include_directories(regraft_kernels_runtime PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(REGRAFT_BACKEND STREQUAL "emulated")
  find_package(Boost CONFIG REQUIRED COMPONENTS context)
  set(emulator backend.cpp block.cpp fiber.cpp guarded_pages.cpp matrix.cpp settings.cpp)
  list(TRANSFORM emulator PREPEND ../emulator/)
  target_sources(regraft_kernels_runtime PRIVATE ${emulator})
  set_source_files_properties(../emulator/block.cpp ../emulator/fiber.cpp ../emulator/matrix.cpp
                              PROPERTIES COMPILE_OPTIONS -O2)
  target_link_libraries(regraft_kernels_runtime PRIVATE Boost::context)
  return()
endif()

target_sources(regraft_kernels_runtime PRIVATE gpu_backend.cpp gpu_device.cpp)
if(REGRAFT_BACKEND STREQUAL "cuda")
  target_link_libraries(regraft_kernels_runtime PUBLIC CUDA::cudart_static)
else()
  target_compile_definitions(regraft_kernels_runtime PUBLIC $<BUILD_INTERFACE:__HIP_PLATFORM_AMD__>)
  target_include_directories(regraft_kernels_runtime SYSTEM PUBLIC
                             $<BUILD_INTERFACE:${REGRAFT_HIP_INCLUDE}>)
  target_link_libraries(regraft_kernels_runtime PUBLIC ${REGRAFT_HIP_LIBRARY})
endif()
