# What `make package` makes with CPack: a .deb of the command and the library, and a tarball of the source.
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "embeddable JavaScript engine for very many small workers")
set(CPACK_PACKAGE_DESCRIPTION "The mayfly command, and libmayfly with its header.")
set(CPACK_PACKAGE_CONTACT "The Mayfly authors" CACHE STRING "The maintainer that the .deb names")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION interpreters)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4, ca-certificates, libedit2, libseccomp2, libssl3, libwslay1") # loaded at run time, so dpkg-shlibdeps cannot see them
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libicu-dev, libgmp-dev, libdouble-conversion-dev") # for pkg-config and libmayfly.a

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME mayfly-${PROJECT_VERSION})
# The patterns are matched against absolute paths.
string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" source_pattern ${PROJECT_SOURCE_DIR})
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(build[^/]*|\\.git)(/|$)" "^${source_pattern}/.*/node_modules(/|$)")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
