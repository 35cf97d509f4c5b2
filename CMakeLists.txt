cmake_minimum_required(VERSION 3.20)
project(hpasim VERSION 0.2.0 LANGUAGES C DESCRIPTION "Offline simulator of Kubernetes autoscaling")

option(HPASIM_TESTS "Build the tests (needs Criterion)" OFF)
option(HPASIM_SLOW_TESTS "Among them, those that take long under a sanitizer" ON)
option(HPASIM_WERROR "Treat warnings as errors" OFF)
option(HPASIM_LTO "With GCC, optimise the simulation across files when linking the program" ON)
set(HPASIM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2") # without NDEBUG: the assertions are cheap, and a wrong answer is not

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.74 gio-2.0)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl)
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET yaml-0.1 jansson)
pkg_check_modules(TEXT REQUIRED gio-unix-2.0 icu-uc)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.74 libcurl>=7.76)
find_path(DYGRAPHS_DIR dygraph.min.js PATHS /usr/share/javascript/dygraphs DOC "Has dygraph.min.js")

# The HPA's answers depend on the last bit of a double, so operations must not be fused.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_definitions(_XOPEN_SOURCE=700 HPASIM_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})
if(HPASIM_SANITIZE)
  add_compile_options(-fsanitize=${HPASIM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${HPASIM_SANITIZE})
endif()

set(STRICT_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
    -Wmissing-prototypes -Wvla -Wundef $<$<BOOL:${HPASIM_WERROR}>:-Werror>)

file(GLOB_RECURSE MODEL_SOURCES CONFIGURE_DEPENDS models/*.c)
add_library(models STATIC ${MODEL_SOURCES})
target_compile_options(models PRIVATE ${STRICT_WARNINGS})
target_link_libraries(models PUBLIC PkgConfig::GLIB PkgConfig::GSL m)

file(GLOB_RECURSE SIM_SOURCES CONFIGURE_DEPENDS sim/*.c)
list(FILTER SIM_SOURCES EXCLUDE REGEX "/sim/cli/main\\.c$")
add_library(sim STATIC ${SIM_SOURCES})
target_compile_options(sim PRIVATE ${STRICT_WARNINGS})
target_link_libraries(sim PUBLIC models PkgConfig::FORMATS PkgConfig::LUA PkgConfig::HTTP ${CSV_LIBRARY})
# One file opens and decodes every input.
set_source_files_properties(sim/input/document/text_file.c PROPERTIES INCLUDE_DIRECTORIES "${TEXT_INCLUDE_DIRS}")
target_link_libraries(sim PRIVATE ${TEXT_LINK_LIBRARIES})

include(scripts/cmake/embed.cmake)
embed_files(sim page_assets sim/output/assets *.css *.js)
embed_files(sim lesson_files sim/learn/lessons *.lua)
# Copied, since a pattern would also match the duplicates in the library's subfolders.
set(CHART_DIR ${PROJECT_BINARY_DIR}/dygraphs)
if(DYGRAPHS_DIR)
  configure_file(${DYGRAPHS_DIR}/dygraph.min.js ${CHART_DIR}/dygraph.min.js COPYONLY)
else()
  message(WARNING "Without dygraphs lessons and the playground have no charts. Install libjs-dygraphs, or set DYGRAPHS_DIR.")
endif()
embed_files(sim chart_library ${CHART_DIR} *.js)

add_executable(hpasim sim/cli/main.c)
target_compile_options(hpasim PRIVATE ${STRICT_WARNINGS})
target_link_libraries(hpasim PRIVATE sim)

# The code that a run spends its time in. Under a sanitizer only that is optimised, which keeps the build short.
set(HOT_SOURCES ${MODEL_SOURCES} ${SIM_SOURCES})
list(FILTER HOT_SOURCES INCLUDE REGEX "/(models/.*|sim/engine/.*|sim/spec/workload|sim/record/window)\\.c$")
if(HPASIM_SANITIZE)
  set_source_files_properties(${HOT_SOURCES} PROPERTIES COMPILE_OPTIONS -O1)
elseif(HPASIM_LTO AND CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
  # With ordinary code in the same objects, for the tests to link.
  set_source_files_properties(${HOT_SOURCES} PROPERTIES COMPILE_OPTIONS "-O3;-flto;-ffat-lto-objects")
  target_link_options(hpasim PRIVATE -flto=auto)
  add_link_options(-fno-lto) # for the targets that follow
endif()

# ThreadSanitizer cannot see GLib's own locks and reference counts.
if(HPASIM_SANITIZE STREQUAL "thread")
  target_sources(hpasim PRIVATE test/threads/glib_order.c)
  foreach(name mutex_lock mutex_trylock mutex_unlock cond_wait cond_wait_until atomic_ref_count_dec
               atomic_rc_box_release_full)
    target_link_options(hpasim PRIVATE LINKER:--wrap=g_${name})
  endforeach()
endif()


if(NOT HPASIM_SANITIZE)
  include(scripts/cmake/install.cmake)
  include(scripts/packaging/package.cmake)
endif()

if(HPASIM_TESTS)
  enable_testing()
  add_subdirectory(test)
  if(NOT HPASIM_SANITIZE) # sanitizers would add only time to these
    add_test(NAME ci_gate_test COMMAND ${PROJECT_SOURCE_DIR}/test/recipes/ci-gate-test $<TARGET_FILE:hpasim>)
    set_tests_properties(ci_gate_test PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
    add_test(NAME lab_error COMMAND ${PROJECT_SOURCE_DIR}/scripts/lab-error $<TARGET_FILE:hpasim>)
    set_tests_properties(lab_error PROPERTIES TIMEOUT 300)
  endif()
endif()
