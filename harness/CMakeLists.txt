# Each preset is configs/NAME.toml, whose first line is a comment that sums it up.
file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.toml)
list(FILTER presets INCLUDE REGEX "/(quick|acceptance|burnin|nightly|vendor)\\.toml$")
foreach(file IN LISTS presets)
  cmake_path(GET file STEM preset)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(APPEND preset_entries "Preset{\"${preset}\", R\"toml(${text})toml\"},")
endforeach()
configure_file(presets.cpp.in presets.cpp @ONLY)

shakedown_folder(harness EXCEPT main.cpp)
target_sources(shakedown_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/presets.cpp)
target_link_libraries(shakedown_harness PUBLIC shakedown_benchmarks shakedown_reports
                                        PRIVATE PkgConfig::re2 PkgConfig::xxhash pugixml::pugixml)
target_compile_definitions(shakedown_harness PUBLIC SHAKEDOWN_VERSION="${PROJECT_VERSION}")

add_executable(shakedown main.cpp)
target_link_libraries(shakedown PRIVATE shakedown_harness CLI11::CLI11)
# Fully optimising CLI11 doubles its compile time. At -O0 the linker would keep this file's slow std::string for all.
target_compile_options(shakedown PRIVATE -O1)
