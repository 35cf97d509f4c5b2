pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

# Criterion's macros are slow to optimise, and do not pass the strictest warnings.
add_compile_options(-O0 -Wall -Wextra -Wshadow $<$<BOOL:${HPASIM_WERROR}>:-Werror>)

# Without these options a test that leaks or overflows still passes.
set(TEST_ENVIRONMENT ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
    G_SLICE=always-malloc)

# What several tests share.
file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${SUPPORT_SOURCES})
target_link_libraries(test_support PUBLIC sim PkgConfig::CRITERION)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           HPASIM_BINARY="${PROJECT_BINARY_DIR}/hpasim")

# One program for each NAME_test.c.
file(GLOB_RECURSE TEST_SOURCES CONFIGURE_DEPENDS *_test.c)
foreach(source ${TEST_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  if(source MATCHES "/cli/[^/]+$")
    add_dependencies(${name} hpasim)
  endif()
  add_test(NAME ${name} COMMAND ${name} --jobs 1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${TEST_ENVIRONMENT}")
endforeach()

# These simulate many requests, in code that other tests cover. They take minutes under a sanitizer.
set_tests_properties(engine_choice_test engines_agree_test explained_test flow_test queueing_test sweep_command_test
                     tune_search_test PROPERTIES LABELS slow)

add_subdirectory(fuzz)
