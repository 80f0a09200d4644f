shakedown_test(reports
  reports_test.cpp
  LINK shakedown_reports nlohmann_json::nlohmann_json pugixml::pugixml
)
