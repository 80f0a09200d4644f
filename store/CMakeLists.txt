shakedown_library(store
  hdf5_file.cpp
  host_list.cpp
  measurement.cpp
  measurement_json.cpp
  measurement_table.cpp
  metric.cpp
  quantity.cpp
  results_file.cpp
  statistics.cpp
  text.cpp
  toml.cpp
)
target_link_libraries(shakedown_store
  PUBLIC shakedown_platform
  PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
)
