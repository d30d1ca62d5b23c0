cmake_minimum_required(VERSION 3.21)
project(mayfly VERSION 0.1.0 LANGUAGES C CXX ASM)

set(MAYFLY_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(MAYFLY_ASSERTS "Check internal invariants at run time" OFF)
option(MAYFLY_COMMAND "Build the mayfly command and mayfly-shell, and not only the library" ${PROJECT_IS_TOP_LEVEL})
option(MAYFLY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc icu-i18n)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
find_library(DOUBLE_CONVERSION double-conversion REQUIRED)

# Cells are viewed through several struct types, hence -fno-strict-aliasing. Fusing a multiply and an add would change
# results that ECMAScript fixes, hence -ffp-contract=off.
add_compile_options(-Wall -Wextra -fno-strict-aliasing -ffp-contract=off -fno-math-errno)
if(PROJECT_IS_TOP_LEVEL)
    add_compile_options(-Werror)
endif()
add_compile_definitions(_GNU_SOURCE MAYFLY_VERSION="${PROJECT_VERSION}" $<$<BOOL:${MAYFLY_ASSERTS}>:MAYFLY_ASSERTS>)
include_directories(src include)
if(MAYFLY_SANITIZE)
    add_compile_options(-fsanitize=${MAYFLY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${MAYFLY_SANITIZE})
endif()

# mayfly_layer(NAME DEPENDENCY...): every source under src/NAME, as the library mayfly_NAME.
function(mayfly_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c src/${name}/*.cc src/${name}/*.S)
    if(sources)
        add_library(mayfly_${name} STATIC ${sources})
        target_link_libraries(mayfly_${name} PUBLIC ${ARGN})
    endif()
endfunction()

mayfly_layer(base Threads::Threads ${DOUBLE_CONVERSION} m)
mayfly_layer(sched mayfly_base)
mayfly_layer(gc mayfly_base)
mayfly_layer(machine mayfly_base)
mayfly_layer(regexp mayfly_machine PkgConfig::ICU)
mayfly_layer(syntax mayfly_regexp)
mayfly_layer(bytecode mayfly_syntax)

# The JavaScript of lib/, as a generated table.
file(GLOB_RECURSE library_files CONFIGURE_DEPENDS lib/*.js)
add_custom_command(OUTPUT library_files.c
    COMMAND ${CMAKE_COMMAND} -D SOURCE=${PROJECT_SOURCE_DIR}/lib -D OUTPUT=library_files.c
        -P ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake
    DEPENDS ${library_files} clients/node/wire.js cmake/embed_library.cmake)

# The VM names the built-ins' tables, so the layers from there up to the API are linked as one.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS
    src/vm/*.c src/jit/*.c src/builtins/*.c src/clone/*.c src/debug/*.c src/profile/*.c src/host/*.c src/features/*.c src/inspector/*.c src/api/*.c)
include(cmake/optional_features.cmake)
add_library(mayfly_vm OBJECT ${engine_sources} library_files.c)
target_link_libraries(mayfly_vm PUBLIC mayfly_bytecode mayfly_gc mayfly_sched PkgConfig::GMP ${optional_libraries})
# These would merge the copies of the dispatch that end each instruction, which the branch predictor tells apart.
set_source_files_properties(src/vm/interp/interpreter.c PROPERTIES
    COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-fno-gcse;-fno-crossjumping;-fno-tree-tail-merge;-fno-tree-loop-distribute-patterns>")

# A cycle through a proxy's target must run out of stack. As tail calls, it would loop for ever without a poll.
set_source_files_properties(src/vm/object/proxy.c PROPERTIES COMPILE_OPTIONS -fno-optimize-sibling-calls)

include(cmake/library.cmake)

if(MAYFLY_COMMAND)
    file(GLOB shell_sources CONFIGURE_DEPENDS src/shell/*.c)
    add_executable(mayfly-shell ${shell_sources})
    target_link_libraries(mayfly-shell PRIVATE mayfly_vm)

    # The mayfly command: src/node and src/cli.
    pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
    file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/node/*.c src/cli/*.c)
    add_executable(mayfly ${command_sources} ${library_objects})
    include(cmake/command_libraries.cmake)
    install(TARGETS mayfly)
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/packages.cmake)
endif()

if(MAYFLY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

add_executable(mayfly-bench-host EXCLUDE_FROM_ALL bench/hosts/mayfly_host.c)
target_link_libraries(mayfly-bench-host PRIVATE mayfly_static)
add_executable(mayfly-bench-sharing EXCLUDE_FROM_ALL bench/hosts/sharing_host.c)
target_link_libraries(mayfly-bench-sharing PRIVATE mayfly_vm)
target_include_directories(mayfly-bench-sharing PRIVATE src)
add_executable(mayfly-bench-forks EXCLUDE_FROM_ALL bench/hosts/fork_host.c)
target_link_libraries(mayfly-bench-forks PRIVATE mayfly_static)
