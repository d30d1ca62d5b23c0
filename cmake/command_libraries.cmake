# What the mayfly command links with. Loading these as shared libraries would triple its start-up time, so each is
# linked statically where the system has an archive. GMP, which is under the LGPL, stays shared. wslay has no
# archive in Debian, so --inspect loads it.
find_path(WSLAY_INCLUDE_DIR wslay/wslay.h REQUIRED)
target_include_directories(mayfly PRIVATE ${ICU_INCLUDE_DIRS} ${UV_INCLUDE_DIRS} ${WSLAY_INCLUDE_DIR})
set_target_properties(mayfly PROPERTIES LINKER_LANGUAGE CXX)
foreach(names "icui18n" "icuuc" "icudata" "double-conversion" "uv_a,uv" "md" ${optional_archives})
    string(REPLACE "," ";" names ${names})
    list(GET names 0 archive)
    list(GET names -1 name)
    find_library(COMMAND_LIBRARY_${name} NAMES lib${archive}.a ${name} NAMES_PER_DIR REQUIRED
        HINTS ${ICU_LIBRARY_DIRS} ${UV_LIBRARY_DIRS})
    target_link_libraries(mayfly PRIVATE ${COMMAND_LIBRARY_${name}})
endforeach()
include(cmake/llhttp.cmake)
target_link_libraries(mayfly PRIVATE mayfly_llhttp PkgConfig::GMP Threads::Threads m ${CMAKE_DL_LIBS})

# libedit is not linked at all: the REPL loads it, by the name that a linker would have recorded.
pkg_check_modules(EDIT REQUIRED libedit)
file(REAL_PATH ${EDIT_LINK_LIBRARIES} edit_file)
string(REGEX MATCH "libedit\\.so\\.[0-9]+" edit_soname ${edit_file})
set_source_files_properties(src/node/repl/line_editor.c PROPERTIES
    COMPILE_DEFINITIONS LIBEDIT_SONAME="${edit_soname}" INCLUDE_DIRECTORIES "${EDIT_INCLUDE_DIRS}")

include(CheckLinkerFlag)
check_linker_flag(C "-Wl,--fatal-warnings,-z,pack-relative-relocs" HAS_PACKED_RELOCATIONS)
if(NOT MAYFLY_SANITIZE)
    target_link_options(mayfly PRIVATE -static-libstdc++ -static-libgcc -Wl,--gc-sections
        $<$<BOOL:${HAS_PACKED_RELOCATIONS}>:-Wl,-z,pack-relative-relocs>)
endif()
