#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "platform/files.hpp"
#include "platform/process.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {

// What Chromium made of a page.
struct Rendering {
  std::string flaws;    // a line each: scripts, fetches, dead links, overflow, labels that are cut off or overlap
  std::string first;    // the text that a window of 1280 x 800 shows without scrolling
  std::string screen;   // all text on the screen
  std::string printed;  // the text of the PDF on A4, with a form feed after each sheet
};

// For tests that link the CMake target `browser`. If SHAKEDOWN_KEEP_PAGES names a folder, the pages, PDFs and pictures
// stay there to be looked at.
class Browser : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* program : {"chromium", "chromedriver", "pdftotext", "unshare"})
      if (!find_program(program)) GTEST_SKIP() << program << " is not installed";
    if (!offline({SHAKEDOWN_SYSTEM_PYTHON, "-c", "import selenium"}).ending.succeeded())
      GTEST_SKIP() << "this needs python3-selenium, iproute2 and leave to make a network namespace";
  }

  // Takes and gives pages by name. Starting Chromium is dear, so give it all pages at once.
  static std::map<std::string, Rendering> render(const std::map<std::string, std::string>& pages) {
    const ScratchFolder scratch;
    const char* kept = std::getenv("SHAKEDOWN_KEEP_PAGES");
    const std::filesystem::path folder = kept ? kept : scratch.path();
    std::filesystem::create_directories(folder);
    std::vector<std::string> command{"env", "HOME=" + scratch.path().string(), SHAKEDOWN_SYSTEM_PYTHON,
                                     SHAKEDOWN_BROWSER_SCRIPT};
    if (kept) command.emplace_back("--pictures");
    for (const auto& [name, html] : pages) write_whole(command.emplace_back(folder / (name + ".html")), html);
    const Completed done = offline(command);
    EXPECT_TRUE(done.ending.succeeded()) << done.error;
    std::map<std::string, Rendering> renderings;
    for (const auto& page : pages) {
      const auto text = [&](const char* ending) { return read_file(folder / (page.first + ending)); };
      renderings[page.first] = {text(".flaws"), text(".first"), text(".screen"), text(".print")};
    }
    return renderings;
  }

 private:
  // In a network of its own, which has only loopback.
  static Completed offline(std::vector<std::string> command) {
    command.insert(command.begin(), {"unshare", "--map-root-user", "--net", "sh", "-c",
                                     R"(PATH=$PATH:/usr/sbin ip link set lo up && exec "$@")", "sh"});
    return run_process({.arguments = command}, std::chrono::seconds(280));
  }
};

}  // namespace shakedown
