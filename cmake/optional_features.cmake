# Features that need a library beyond ICU, GMP and double-conversion. Each is left out if its library is missing.
set(optional_libraries "") # to link with
set(optional_archives "")  # the same, for the command, which links statically where it can
set(optional_packages "")  # for mayfly.pc

# mayfly_optional_feature(NAME PACKAGE...): builds src/features/NAME if pkg-config finds them all, and otherwise defines
# MAYFLY_WITHOUT_NAME for src/features/list.h. With NAME_IS_LOADED set, the feature loads them itself.
macro(mayfly_optional_feature name)
    string(TOUPPER ${name} upper)
    option(MAYFLY_${upper} "Build the ${name} feature, if its libraries are there" ON)
    if(MAYFLY_${upper})
        pkg_check_modules(${upper} ${ARGN})
    endif()
    if(MAYFLY_${upper} AND ${upper}_FOUND)
        include_directories(SYSTEM ${${upper}_INCLUDE_DIRS})
        if(NOT ${upper}_IS_LOADED)
            list(APPEND optional_libraries ${${upper}_LINK_LIBRARIES})
            list(APPEND optional_archives ${${upper}_STATIC_LIBRARIES})
            string(JOIN " " optional_packages ${optional_packages} ${ARGN})
        endif()
    else()
        message(STATUS "Leaving out the ${name} feature, which needs: ${ARGN}")
        add_compile_definitions(MAYFLY_WITHOUT_${upper})
        list(FILTER engine_sources EXCLUDE REGEX "/src/features/${name}/")
    endif()
endmacro()

mayfly_optional_feature(compression zlib libbrotlienc libbrotlidec)
set(HTTP_CLIENT_IS_LOADED ON)
mayfly_optional_feature(http_client libcurl>=7.87)

# OpenSSL is loaded when a script first needs it, so only its headers are used here.
pkg_check_modules(OPENSSL libcrypto>=3.0)
if(OPENSSL_FOUND)
    file(GLOB_RECURSE crypto_sources CONFIGURE_DEPENDS src/features/crypto/*.c)
    set_source_files_properties(${crypto_sources} PROPERTIES
        COMPILE_DEFINITIONS MAYFLY_OPENSSL INCLUDE_DIRECTORIES "${OPENSSL_INCLUDE_DIRS}")
else()
    add_compile_definitions(MAYFLY_WITHOUT_OPENSSL) # for the tests
    list(FILTER engine_sources EXCLUDE REGEX "/src/features/crypto/openssl/")
endif()
