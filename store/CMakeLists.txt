shakedown_library(store
  host_list.cpp
  measurement.cpp
  measurement_json.cpp
  measurement_table.cpp
  metric.cpp
  quantity.cpp
  statistics.cpp
  text.cpp
  toml.cpp
)
target_link_libraries(shakedown_store
  PUBLIC shakedown_platform
  PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
)
