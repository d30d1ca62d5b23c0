pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(CAPSTONE REQUIRED IMPORTED_TARGET capstone)

# tests/unit/LAYER/test_NAME.c is one cmocka program, LAYER_NAME, linked with that layer and the folder's other files.
file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*/test_*.c)
foreach(source ${unit_tests})
    string(REGEX MATCH "unit/(.*)/test_(.*)\\.c" matched ${source})
    set(layer ${CMAKE_MATCH_1})
    set(name ${layer}_${CMAKE_MATCH_2})
    file(GLOB support CONFIGURE_DEPENDS unit/${layer}/*.c)
    list(FILTER support EXCLUDE REGEX "/test_[^/]*$")
    add_executable(${name} ${source} ${support})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    string(REPLACE api vm library ${layer})
    target_link_libraries(${name} PRIVATE mayfly_${library} PkgConfig::CMOCKA)
    if(layer STREQUAL machine)
        target_link_libraries(${name} PRIVATE PkgConfig::CAPSTONE)
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${layer} TIMEOUT 300)
endforeach()

add_executable(api_catch_blocks unit/api/catch_blocks.cc)
set_target_properties(api_catch_blocks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} CXX_STANDARD 17
    INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include) # src/debug would hide a header of libstdc++
target_link_libraries(api_catch_blocks PRIVATE mayfly_vm)
add_test(NAME api_catch_blocks COMMAND api_catch_blocks)

add_executable(ordering-host ordering/host.c)
set_target_properties(ordering-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ordering-host PRIVATE mayfly_vm)

add_executable(fetch-host fetch/host.c unit/api/fixture.c)
set_target_properties(fetch-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fetch-host PRIVATE mayfly_vm PkgConfig::CMOCKA)

if(TARGET mayfly)
    add_executable(inspector_address inspector/address.c ../src/node/inspector/address.c)
    set_target_properties(inspector_address PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(inspector_address PRIVATE PkgConfig::CMOCKA)
    add_test(NAME inspector_address COMMAND inspector_address)

    add_executable(without-confinement sandbox/without_confinement.c)
    set_target_properties(without-confinement PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# fuzz/inputs/TARGET holds the inputs that once failed, and one that each target accepts.
add_library(mayfly_fuzz OBJECT fuzz/fuzz.c)
target_compile_definitions(mayfly_fuzz PRIVATE FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/fuzz")
add_executable(mayfly-replay fuzz/replay.c)
target_link_libraries(mayfly-replay PRIVATE mayfly_fuzz mayfly_vm)
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/targets/*.js)
foreach(script ${fuzz_targets})
    cmake_path(GET script STEM target)
    file(GLOB inputs CONFIGURE_DEPENDS fuzz/inputs/${target}/*)
    add_test(NAME fuzz_${target} COMMAND mayfly-replay ${target} ${inputs})
endforeach()

if(MAYFLY_SANITIZE MATCHES fuzzer)
    add_executable(mayfly-fuzz fuzz/libfuzzer.c)
    target_link_libraries(mayfly-fuzz PRIVATE mayfly_fuzz mayfly_vm)
    target_link_options(mayfly-fuzz PRIVATE -fsanitize=fuzzer)
endif()
