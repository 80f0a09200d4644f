# What `cmake --install` puts below the prefix. No file names the prefix, so the tree can be moved.
include(GNUInstallDirs)
set(generated ${PROJECT_BINARY_DIR}/generated)

# Jobs start with little environment, so the program must find by itself the libraries that it was linked with.
set_target_properties(shakedown PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS shakedown)

# The launcher lies beside the compiler wrapper. Debian gives each MPI's a suffix, and the plain name to any one of them.
string(REGEX MATCH "openmpi|mpich" flavour "${MPI_CXX_LIBRARIES}")
cmake_path(GET MPI_CXX_COMPILER PARENT_PATH mpi_programs)
find_program(SHAKEDOWN_MPIRUN NAMES mpirun.${flavour} mpirun PATHS ${mpi_programs} NO_DEFAULT_PATH
             DOC "The launcher that the installed program uses; OFF for the first mpirun on each job's PATH")
if(SHAKEDOWN_MPIRUN)
  string(REPLACE "'" "'\\''" quoted "${SHAKEDOWN_MPIRUN}")
  file(CONFIGURE OUTPUT ${generated}/shakedown-mpirun CONTENT
       "#!/bin/sh\n# The launcher of the MPI that shakedown was built with.\nexec '@quoted@' \"$@\"\n" @ONLY)
  install(PROGRAMS ${generated}/shakedown-mpirun TYPE BIN)
endif()

file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/shakedown.1 ${generated}/shakedown.bash
                   COMMAND shakedown manual > shakedown.1
                   COMMAND shakedown completion > shakedown.bash
                   DEPENDS shakedown WORKING_DIRECTORY ${generated} COMMENT "Writing the man page and the completion")
add_custom_target(installable ALL DEPENDS ${generated}/shakedown.1 ${generated}/shakedown.bash)
install(FILES ${generated}/shakedown.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/shakedown.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME shakedown)

set(module_folder ${CMAKE_INSTALL_DATADIR}/modulefiles/shakedown)
file(RELATIVE_PATH module_to_prefix /prefix/${module_folder} /prefix)
configure_file(cmake/modulefile.in ${generated}/modulefile @ONLY)
install(FILES ${generated}/modulefile DESTINATION ${module_folder} RENAME ${PROJECT_VERSION})

# Laid out as in the sources, so that the pages' links hold.
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs configs TYPE DOC)
