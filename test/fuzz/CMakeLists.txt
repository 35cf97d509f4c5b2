# One program for each NAME_fuzz.c: a fuzzer under scripts/fuzz, and else a test that replays seeds/NAME.
add_library(fuzz_support STATIC harness.c short_run.c)
target_link_libraries(fuzz_support PUBLIC sim)
target_compile_definitions(fuzz_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Both kinds of main are always compiled, so that neither can rot.
add_library(fuzz_engine OBJECT libfuzzer.c mutator.c)
add_library(fuzz_replay OBJECT replay_seeds.c)
target_link_libraries(fuzz_engine PUBLIC fuzz_support)
target_link_libraries(fuzz_replay PUBLIC fuzz_support)
target_link_options(fuzz_engine INTERFACE -fsanitize=fuzzer
                    LINKER:--wrap=fopen,--wrap=g_dir_open,--wrap=g_intern_string,--wrap=g_intern_static_string)
if(HPASIM_SANITIZE MATCHES fuzzer)
  target_compile_options(fuzz_engine PRIVATE -fno-sanitize=all)
endif()

file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS *_fuzz.c)
foreach(source ${FUZZ_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE _fuzz "" subject ${name})
  add_executable(${name} ${source})
  if(HPASIM_SANITIZE MATCHES fuzzer)
    target_link_libraries(${name} PRIVATE fuzz_engine)
  else()
    target_link_libraries(${name} PRIVATE fuzz_replay)
    add_test(NAME ${name} COMMAND ${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${subject})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${TEST_ENVIRONMENT}")
  endif()
endforeach()
