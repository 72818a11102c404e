# regraft_embed(TARGET FOLDER) compiles every file under the project's FOLDER into TARGET, as
# regraft::embedded_NAME() of base/embedded.hpp, where NAME is the folder's last component. Run as a
# script, this file writes that source.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(regraft_embed target folder)
    set(root ${PROJECT_SOURCE_DIR}/${folder})
    cmake_path(GET root FILENAME name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${root}/*)
    list(FILTER files EXCLUDE REGEX "/__pycache__/")
    # Naming the files in the command makes a removed one rebuild the source too.
    list(JOIN files "|" listed)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DFILES=${listed} -DNAME=${name} -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${folder}/"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
    # The linter reads the folder's unit before this file has been written.
    set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

string(REPLACE "|" ";" files "${FILES}")
list(SORT files)
list(LENGTH files count)
set(entries "")
foreach(file IN LISTS files)
  file(RELATIVE_PATH name ${ROOT} ${file})
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <array>

#include \"base/embedded.hpp\"

regraft::EmbeddedFiles regraft::embedded_${NAME}() {
  static constexpr std::array<EmbeddedFile, ${count}> kFiles{{
${entries}  }};
  return kFiles;
}
")
