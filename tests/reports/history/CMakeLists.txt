shakedown_test(history_pages
  pages_test.cpp
  LINK shakedown_reports browser
)
