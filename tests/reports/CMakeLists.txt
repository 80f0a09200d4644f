# The fixture in browser.hpp. Debian's Python is the one that has its selenium.
add_library(browser INTERFACE)
target_link_libraries(browser INTERFACE shakedown_platform)
target_compile_definitions(browser INTERFACE
  SHAKEDOWN_SYSTEM_PYTHON="/usr/bin/python3"
  SHAKEDOWN_BROWSER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/browser.py"
)

shakedown_test(reports
  reports_test.cpp
  LINK shakedown_reports nlohmann_json::nlohmann_json pugixml::pugixml
)
shakedown_test(pages
  pages_test.cpp
  LINK shakedown_reports browser
)
