# The fixture in browser.hpp. Debian's Python is the one that has its selenium.
add_library(browser INTERFACE)
target_link_libraries(browser INTERFACE shakedown_platform)
target_compile_definitions(browser INTERFACE
  SHAKEDOWN_SYSTEM_PYTHON="/usr/bin/python3"
  SHAKEDOWN_BROWSER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/browser.py"
)

# Optimised, unlike the tests: it makes fleets of ten thousand nodes.
add_library(acceptance_run STATIC acceptance_run.cpp)
target_link_libraries(acceptance_run PUBLIC shakedown_reports)

shakedown_test(reports
  axis_test.cpp
  formats_test.cpp
  pages_test.cpp
  reports_test.cpp
  LINK acceptance_run browser nlohmann_json::nlohmann_json pugixml::pugixml
)
target_compile_definitions(reports_test PRIVATE SHAKEDOWN_REPORTS_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
