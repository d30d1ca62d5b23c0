# A C project that gets Mayfly from git.
cmake_minimum_required(VERSION 3.21)
project(fetching_host C)

include(FetchContent)
FetchContent_Declare(mayfly GIT_REPOSITORY ${MAYFLY_URL} GIT_TAG ${MAYFLY_COMMIT})
FetchContent_MakeAvailable(mayfly)

add_executable(hello ${mayfly_SOURCE_DIR}/examples/hello.c)
target_link_libraries(hello PRIVATE mayfly::mayfly)

add_executable(plugin-host ${mayfly_SOURCE_DIR}/examples/plugin-host/host.c)
target_link_libraries(plugin-host PRIVATE mayfly::mayfly_static)
