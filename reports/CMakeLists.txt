shakedown_library(reports
  chart.cpp
  figure_rows.cpp
  html.cpp
  json.cpp
  methods.cpp
  summary.cpp
  text.cpp
)
target_link_libraries(shakedown_reports
  PUBLIC shakedown_acceptance
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml
)
