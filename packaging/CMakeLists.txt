# What `cmake --install` and the Debian packages hold. The kernels install themselves.

include(GNUInstallDirs)

file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.cpp)
add_executable(regraft-reference ${reference_sources})
target_link_libraries(regraft-reference PRIVATE regraft_cli)
set(references regraft.1 regraft.bash regraft.fish _regraft)
add_custom_command(
  OUTPUT ${references} regraft.1.gz
  COMMAND regraft-reference man regraft.1
  COMMAND gzip -9nkf regraft.1
  COMMAND regraft-reference bash regraft.bash
  COMMAND regraft-reference fish regraft.fish
  COMMAND regraft-reference zsh _regraft
  DEPENDS regraft-reference
  COMMENT "Writing the man page and shell completions")
add_custom_target(references ALL DEPENDS ${references})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(here ${CMAKE_CURRENT_BINARY_DIR})
set(data ${CMAKE_INSTALL_DATADIR})
set(docs ${data}/doc/regraft)
install(TARGETS regraft)
install(FILES ${here}/regraft.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/regraft.bash DESTINATION ${data}/bash-completion/completions RENAME regraft)
install(FILES ${here}/regraft.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES ${here}/_regraft DESTINATION ${data}/zsh/vendor-completions)
install(FILES ${PROJECT_SOURCE_DIR}/config/regraft.service DESTINATION lib/systemd/system)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${docs})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${docs} RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${docs})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/config/ DESTINATION ${docs}/examples)
# What the manual links to, where its links expect it.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/regressions DESTINATION ${docs} PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/web/openapi.json DESTINATION ${docs}/web)
file(CREATE_LINK copyright ${here}/LICENSE SYMBOLIC)
file(CREATE_LINK examples ${here}/config SYMBOLIC)
install(FILES ${here}/LICENSE ${here}/config DESTINATION ${docs})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME regraft)
set(CPACK_PACKAGE_CONTACT "The Regraft maintainers")
set(CPACK_PACKAGING_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME regraft)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
    "Cherry-picks fixes onto release branches, tests them on CUDA and ROCm runners,
and records whether each failure is flaky or reproducible, and whose fault it is.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "git (>= 1:2.38), bubblewrap, ca-certificates")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "git-lfs, openssh-client, slurm-client")

set(CPACK_DEBIAN_KERNELS_PACKAGE_NAME libregraft-kernels-dev)
set(CPACK_DEBIAN_KERNELS_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_KERNELS_DESCRIPTION
    "Checked attention, softmax and launch configurations for the ${REGRAFT_BACKEND} backend.")
if(REGRAFT_BACKEND STREQUAL "emulated")
  set(CPACK_DEBIAN_KERNELS_PACKAGE_DEPENDS
      "libboost-context${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev")
endif()
include(CPack)
