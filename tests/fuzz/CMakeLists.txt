# libFuzzer targets for the parsers that we wrote; tools/release/fuzz.sh runs them. NAME.cpp starts
# from the inputs in seeds/NAME. Without libFuzzer each becomes a test that replays those, so an
# input that once broke a parser is kept as a seed.

option(REGRAFT_FUZZ "Link the fuzz targets to libFuzzer (needs clang)" OFF)

add_custom_target(fuzzers)
if(NOT REGRAFT_FUZZ)
  add_library(fuzz_replay OBJECT replay.cpp)
  target_link_libraries(fuzz_replay PRIVATE regraft_base)
endif()

function(regraft_fuzzer name layer)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE regraft_${layer})
  add_dependencies(fuzzers fuzz_${name})
  if(REGRAFT_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(fuzz_${name} PRIVATE -O0)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  endif()
endfunction()

regraft_fuzzer(archives results)
regraft_fuzzer(browser service)
regraft_fuzzer(builds ci)
regraft_fuzzer(commands service)
regraft_fuzzer(durations base)
regraft_fuzzer(forges forge)
regraft_fuzzer(frames runner)
regraft_fuzzer(listings runner)
regraft_fuzzer(manifests runner)
regraft_fuzzer(projects runner)
regraft_fuzzer(reports results)
regraft_fuzzer(signatures store)
regraft_fuzzer(trailers git)
