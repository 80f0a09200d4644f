shakedown_folder(store)
target_link_libraries(shakedown_store
  PUBLIC shakedown_platform
  PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
)
