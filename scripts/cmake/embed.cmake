# embed_files(TARGET NAME ROOT PATTERN...) compiles the files under ROOT that match a pattern, in any subdirectory, into
# TARGET as `const EmbeddedFiles NAME` (sim/spec/embedded.h), sorted by their paths from ROOT. The build runs this same
# file as a script to write the table, so a changed file is picked up without configuring again.
function(embed_files target name root)
  cmake_path(ABSOLUTE_PATH root)
  list(TRANSFORM ARGN PREPEND "${root}/" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${root}" ${patterns})
  list(TRANSFORM files PREPEND "${root}/" OUTPUT_VARIABLE paths)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c")
  add_custom_command(OUTPUT "${output}" DEPENDS ${paths} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DNAME=${name}" "-DROOT=${root}" "-DFILES=${files}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  target_sources(${target} PRIVATE "${output}")
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(count 0)
  foreach(file IN LISTS FILES)
    file(READ "${ROOT}/${file}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char file${count}[] = {${bytes}0};\n")
    string(APPEND rows "  {\"${file}\", (const char *)file${count}, sizeof file${count} - 1},\n")
    math(EXPR count "${count} + 1")
  endforeach()
  file(WRITE "${OUTPUT}" "#include \"sim/spec/embedded.h\"\n${arrays}"
    "static const EmbeddedFile files[] = {\n${rows}  {NULL, NULL, 0}};\nconst EmbeddedFiles ${NAME} = {files, ${count}};\n")
endif()
