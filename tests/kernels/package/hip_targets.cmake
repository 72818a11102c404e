# A build that names no AMD target gets each usual one that its hipcc can build.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/../../../kernels/cmake/HipTargets.cmake)

# `refused` is a shell pattern for the arguments on which the stand-in for hipcc fails.
function(expect_targets name refused expected)
  file(WRITE ${SCRATCH}/${name} "#!/bin/sh\ncase \"$*\" in ${refused}) exit 1 ;; esac\n")
  file(CHMOD ${SCRATCH}/${name} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  regraft_probe_hipcc(${SCRATCH}/${name} ${SCRATCH})
  if(NOT REGRAFT_HIPCC_ARCHS STREQUAL expected)
    message(FATAL_ERROR "${name} got '${REGRAFT_HIPCC_ARCHS}', not '${expected}'")
  endif()
endfunction()

expect_targets(hipcc-6 "never" "gfx90a;gfx942;gfx1030;gfx1100")
expect_targets(hipcc-5 "*gfx942*|*gfx1100*" "gfx90a;gfx1030")
