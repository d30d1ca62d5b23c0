# The target mayfly_llhttp, for the command alone. Debian ships the parser as C source, in node-llhttp, and other
# systems as a library.
find_path(LLHTTP_INCLUDE_DIR llhttp.h PATH_SUFFIXES llhttp PATHS /usr/share/include REQUIRED)
find_path(LLHTTP_SOURCE_DIR llhttp.c PATHS /usr/share/llhttp)
if(LLHTTP_SOURCE_DIR)
    add_library(mayfly_llhttp STATIC ${LLHTTP_SOURCE_DIR}/llhttp.c ${LLHTTP_SOURCE_DIR}/api.c ${LLHTTP_SOURCE_DIR}/http.c)
    target_compile_definitions(mayfly_llhttp PRIVATE LLHTTP_STRICT_MODE=1) # from version 9 it has no other mode
    target_compile_options(mayfly_llhttp PRIVATE -w)
else()
    find_library(LLHTTP_LIBRARY llhttp REQUIRED)
    add_library(mayfly_llhttp INTERFACE)
    target_link_libraries(mayfly_llhttp INTERFACE ${LLHTTP_LIBRARY})
endif()
set_target_properties(mayfly_llhttp PROPERTIES
    INCLUDE_DIRECTORIES ${LLHTTP_INCLUDE_DIR}
    INTERFACE_INCLUDE_DIRECTORIES ${LLHTTP_INCLUDE_DIR}
    INTERFACE_SYSTEM_INCLUDE_DIRECTORIES ${LLHTTP_INCLUDE_DIR})
