# Installs the kernels, moves the installation, then builds and runs consumer/ against it.
function(step)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
step(${CMAKE_COMMAND} --install ${KERNELS_BUILD} --component kernels --prefix ${SCRATCH}/staged)
file(RENAME ${SCRATCH}/staged "${SCRATCH}/moved prefix")
step(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${SCRATCH}/build -G ${GENERATOR}
     "-DCMAKE_PREFIX_PATH=${SCRATCH}/moved prefix" -DCMAKE_CXX_COMPILER=${COMPILER}
     -DCMAKE_CXX_FLAGS=${FLAGS})
step(${CMAKE_COMMAND} --build ${SCRATCH}/build)
step(${SCRATCH}/build/consumer ${BACKEND})
