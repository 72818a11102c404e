# One library a folder, lowest layer first. A folder uses only folders above it in this file.

add_library(regraft_options INTERFACE)
target_include_directories(regraft_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(regraft_options INTERFACE -Wall -Wextra)
# Clang finds a deprecated call inside GCC 12's own std::stable_sort. GCC still warns of ours.
target_compile_options(regraft_options INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
target_link_libraries(regraft_options INTERFACE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

# regraft_layer(FOLDER [USES folder...] [LINKS library...])
function(regraft_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
  list(TRANSFORM layer_USES PREPEND regraft_)
  add_library(regraft_${folder} STATIC ${sources})
  target_link_libraries(regraft_${folder} PUBLIC regraft_options ${layer_USES} PRIVATE ${layer_LINKS})
endfunction()

regraft_layer(base LINKS OpenSSL::Crypto PkgConfig::zstd)
regraft_layer(model USES base)

regraft_layer(adapt USES model)
regraft_layer(config USES model LINKS tomlplusplus::tomlplusplus PkgConfig::re2)
regraft_layer(policy USES model LINKS PkgConfig::re2)
regraft_layer(protocol USES model)
regraft_layer(results USES model LINKS pugixml::pugixml PkgConfig::re2 PkgConfig::archive ZLIB::ZLIB)
regraft_layer(triage USES model LINKS PkgConfig::re2)
set(pure adapt config policy protocol results triage)

regraft_layer(forge USES ${pure} LINKS CURL::libcurl OpenSSL::Crypto PkgConfig::re2)
regraft_layer(git USES ${pure} LINKS PkgConfig::git2 PkgConfig::re2 OpenSSL::Crypto ZLIB::ZLIB)
regraft_layer(runner USES ${pure} LINKS pugixml::pugixml)
regraft_layer(store USES ${pure} LINKS SQLite::SQLite3)
set(outside forge git runner store)

regraft_layer(ci USES forge LINKS PkgConfig::re2)
regraft_layer(worker USES ${outside} LINKS PkgConfig::re2)
regraft_layer(report USES ${outside} LINKS PkgConfig::re2)
regraft_layer(flow USES ci report worker LINKS PkgConfig::re2)
regraft_layer(dashboard USES flow LINKS PkgConfig::re2)
regraft_layer(service USES dashboard LINKS Boost::headers spdlog::spdlog PkgConfig::re2)
regraft_layer(cli USES service worker LINKS CLI11::CLI11)

target_compile_definitions(regraft_service PRIVATE BOOST_ASIO_NO_DEPRECATED)
regraft_embed(regraft_store db)
regraft_embed(regraft_worker orchestrator/worker/plugins)
regraft_embed(regraft_dashboard web)
target_include_directories(regraft_dashboard SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
file(CONFIGURE OUTPUT generated/base/version.hpp CONTENT [[
#pragma once
namespace regraft {
inline constexpr const char* kVersion = "@PROJECT_VERSION@";
}
]])
target_include_directories(regraft_options INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(regraft cli/main.cpp)
target_link_libraries(regraft PRIVATE regraft_cli)
