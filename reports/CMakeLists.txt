shakedown_folder(reports)
target_link_libraries(shakedown_reports
  PUBLIC shakedown_acceptance
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto pugixml::pugixml
)
