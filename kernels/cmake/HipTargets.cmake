# The AMD targets of a build that names none: MI200, MI300, and Radeon's RDNA 2 and 3.
set(REGRAFT_USUAL_HIP_ARCHS gfx90a gfx942 gfx1030 gfx1100 CACHE INTERNAL "")

# Sets REGRAFT_HIPCC_ARCHS to the usual targets that `hipcc` can build, and warns of the others.
# That depends on its version and its device libraries, so each target is tried in `scratch`.
function(regraft_probe_hipcc hipcc scratch)
  file(TIMESTAMP ${hipcc} changed)
  if(REGRAFT_PROBED_HIPCC STREQUAL "${hipcc} ${changed}")
    return()
  endif()
  file(WRITE ${scratch}/probe.hip "__attribute__((global)) void probe() {}\n")
  set(built "")
  set(refused "")
  foreach(arch IN LISTS REGRAFT_USUAL_HIP_ARCHS)
    execute_process(COMMAND ${hipcc} -x hip --offload-arch=${arch} --cuda-device-only -c probe.hip
                    WORKING_DIRECTORY ${scratch} RESULT_VARIABLE status
                    OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
      list(APPEND built ${arch})
    else()
      list(APPEND refused ${arch})
    endif()
  endforeach()
  list(JOIN refused ", " refused)
  if(NOT built)
    message(FATAL_ERROR "${hipcc} can build for none of ${refused}:\n${output}")
  elseif(refused)
    message(WARNING "The kernels will not run on ${refused}, for which ${hipcc} cannot build. "
                    "Use ROCm 6 or later, or set REGRAFT_HIP_DEVICE_LIBS. "
                    "Naming the targets in REGRAFT_HIP_ARCHS silences this.")
  endif()
  set(REGRAFT_HIPCC_ARCHS ${built} CACHE INTERNAL "")
  set(REGRAFT_PROBED_HIPCC "${hipcc} ${changed}" CACHE INTERNAL "")
endfunction()
