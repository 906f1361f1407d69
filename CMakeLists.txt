cmake_minimum_required(VERSION 3.28)
project(spile VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The libraries come from the one environment that CMAKE_PREFIX_PATH names, at run time too.
set(CMAKE_BUILD_RPATH "${CMAKE_PREFIX_PATH}/lib")
include_directories(SYSTEM "${CMAKE_PREFIX_PATH}/include")
link_directories("${CMAKE_PREFIX_PATH}/lib")
add_link_options("LINKER:-rpath-link,${CMAKE_PREFIX_PATH}/lib" "LINKER:--as-needed")

# The compiler targets plain x86-64. Code for newer processors is chosen at run time.
add_compile_options(-march=x86-64 -mtune=generic -fno-plt -Wall -Wextra -Wshadow -Werror
                    -Wno-missing-field-initializers)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cc)
set(test_sources ${sources})
list(FILTER test_sources INCLUDE REGEX "(_test|/src/testing/[^/]*)\\.cc$")
set(main_source "${PROJECT_SOURCE_DIR}/src/cli/main.cc")
list(REMOVE_ITEM sources ${test_sources} ${main_source})

add_library(spile_core STATIC ${sources})
target_include_directories(spile_core PUBLIC src)
target_link_libraries(spile_core PUBLIC parquet arrow pq sqlite3 isal z zstd simdutf fmt yaml-cpp
                                        pthread)

add_executable(spile ${main_source})
target_compile_definitions(spile PRIVATE SPILE_VERSION="${PROJECT_VERSION}")
target_link_libraries(spile PRIVATE spile_core)

add_executable(unit_tests EXCLUDE_FROM_ALL ${test_sources})
# Tests spend their time in the code under test, so they are compiled quickly instead of well.
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE spile_core gmock gtest gtest_main)
