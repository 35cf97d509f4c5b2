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

# These simulate or read much, in code that other tests cover, and take several times as long under a sanitizer.
set(SLOW_TESTS call_graph_commands calls_run capacity_command capacity_findings compare_command compatibility engine_choice
    engines_agree explain_command explained failed_writes failures fit_backtest fit_recovery flow helm_values init keda_run
    kube_apiserver limits load_scale merge_command metrics_findings not_modelled patch pod_findings properties queueing
    run_command scan_safety scenarios several_workloads shell_support sweep_command traffic_property tune tune_safety tune_search
    wake)

# One program for each NAME_test.c.
file(GLOB_RECURSE TEST_SOURCES CONFIGURE_DEPENDS *_test.c)
foreach(source ${TEST_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "_test$" "" subject ${name})
  if(NOT HPASIM_SLOW_TESTS AND subject IN_LIST SLOW_TESTS)
    continue()
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  if(source MATCHES "/cli/[^/]+$")
    add_dependencies(${name} hpasim)
  endif()
  add_test(NAME ${name} COMMAND ${name} --jobs 1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${TEST_ENVIRONMENT}")
endforeach()

add_subdirectory(fuzz)
