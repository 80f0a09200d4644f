# `cpack -G TGZ`, `DEB` or `RPM`. Each holds what `cmake --install` does, and needs the libraries of the machine that built it.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "the shakedown authors")
set(CPACK_PACKAGE_VENDOR "the shakedown authors")
set(CPACK_PACKAGE_DESCRIPTION "Measures the nodes, links and filesystems of a cluster, names the part that is
not fit for use, and keeps the evidence.")
set(CPACK_PACKAGE_FILE_NAME shakedown-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# Whatever the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The launcher is not a library, so nothing would discover it.
if(SHAKEDOWN_MPIRUN STREQUAL /usr/bin/mpirun.openmpi)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
elseif(SHAKEDOWN_MPIRUN STREQUAL /usr/bin/mpirun.mpich)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
endif()

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE BSD-3-Clause)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_RELOCATABLE ON)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
# Other packages own these.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/share/man /usr/share/man/man1 /usr/share/modulefiles
    /usr/share/bash-completion /usr/share/bash-completion/completions)

include(CPack)
