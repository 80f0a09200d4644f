# Language level, warnings, and the one way to declare a source folder.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# -O2 compiles much sooner than -O3, and the kernels unroll their own loops.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Highway's NEON target names the crypto extension, none of whose instructions we use. Unless that is the baseline, the
# implicit constructors of structs of vectors are compiled for another target and cannot be inlined.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  string(PREPEND CMAKE_CXX_FLAGS "-march=armv8-a+crypto ")
endif()

# CI turns these into errors with CMAKE_COMPILE_WARNING_AS_ERROR. Designated initialisers may leave members out.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>")

# shakedown_library(NAME SOURCES...) makes the static library shakedown_NAME, with includes written from the root.
function(shakedown_library name)
  add_library(shakedown_${name} STATIC ${ARGN})
  target_include_directories(shakedown_${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

# shakedown_folder(NAME [EXCEPT FILES...]) does so from every .cpp file in and below the current folder.
function(shakedown_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources ${arg_EXCEPT} "")
  shakedown_library(${name} ${sources})
endfunction()
