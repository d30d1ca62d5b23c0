# Builds the examples against an installed Mayfly.
cmake_minimum_required(VERSION 3.20)
project(mayfly_examples C)

find_package(mayfly REQUIRED)

add_executable(hello hello.c)
target_link_libraries(hello PRIVATE mayfly::mayfly)

add_executable(plugin-host plugin-host/host.c)
target_link_libraries(plugin-host PRIVATE mayfly::mayfly_static)

add_executable(relay relay.c)
target_link_libraries(relay PRIVATE mayfly::mayfly)

add_executable(edge edge.c)
target_link_libraries(edge PRIVATE mayfly::mayfly)

add_executable(forks forks.c)
target_link_libraries(forks PRIVATE mayfly::mayfly)

add_executable(edge-host edge/host.c)
target_link_libraries(edge-host PRIVATE mayfly::mayfly)
