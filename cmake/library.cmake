# libmayfly, shared and static, each exporting only mf_*; and what `make install` puts beside them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(library_layers mayfly_vm mayfly_bytecode mayfly_syntax mayfly_regexp mayfly_machine mayfly_gc mayfly_sched mayfly_base)
set(library_objects "")
foreach(layer ${library_layers})
    list(APPEND library_objects $<TARGET_OBJECTS:${layer}>)
endforeach()

file(WRITE ${PROJECT_BINARY_DIR}/exports.map "{ global: mf_*; local: *; };\n")
add_library(mayfly_shared SHARED ${library_objects})
target_link_libraries(mayfly_shared PRIVATE PkgConfig::ICU PkgConfig::GMP Threads::Threads ${DOUBLE_CONVERSION}
    ${optional_libraries} m)
target_link_options(mayfly_shared PRIVATE -Wl,--version-script=${PROJECT_BINARY_DIR}/exports.map)
set_target_properties(mayfly_shared PROPERTIES
    OUTPUT_NAME mayfly EXPORT_NAME mayfly LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION 0)

# One object, in which every other symbol is local, cannot clash with the host's names. It takes GNU ld, and with clang
# CMAKE_LINKER may be lld.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-prog-name=ld.bfd OUTPUT_VARIABLE gnu_linker
    OUTPUT_STRIP_TRAILING_WHITESPACE)
add_custom_command(OUTPUT mayfly.o
    COMMAND ${gnu_linker} -r --force-group-allocation ${library_objects} -o mayfly.o
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=mf_* mayfly.o
    DEPENDS ${library_layers} ${library_objects}
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(mayfly_static STATIC ${PROJECT_BINARY_DIR}/mayfly.o)
target_link_libraries(mayfly_static INTERFACE
    ${ICU_LINK_LIBRARIES} ${GMP_LINK_LIBRARIES} ${DOUBLE_CONVERSION} ${optional_libraries} stdc++ m pthread)
set_target_properties(mayfly_static PROPERTIES OUTPUT_NAME mayfly LINKER_LANGUAGE C)

foreach(library mayfly_shared mayfly_static)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(mayfly::mayfly ALIAS mayfly_shared)
add_library(mayfly::mayfly_static ALIAS mayfly_static)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mayfly)
file(RELATIVE_PATH prefix_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/mayfly.pc.in mayfly.pc @ONLY)
write_basic_package_version_file(mayfly-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS mayfly_shared mayfly_static EXPORT mayfly)
install(FILES include/mayfly.h TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES ${PROJECT_BINARY_DIR}/mayfly.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/mayfly-config-version.cmake DESTINATION ${package_folder})
install(EXPORT mayfly NAMESPACE mayfly:: FILE mayfly-config.cmake DESTINATION ${package_folder})
