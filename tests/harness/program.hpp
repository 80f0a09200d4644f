#pragma once

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/site.hpp"
#include "platform/process.hpp"
#include "store/run.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {

// Steps of a plan that take a moment, and one that goes on until it is stopped.
inline const std::string kMemory = "[[benchmark]]\nname = 'memory'\narray-size = '64 KiB'\nseconds = 0.01\n";
inline const std::string kNetwork = "[[benchmark]]\nname = 'network'\nmax-size = 8\nseconds = 0.01\n";
inline const std::string kFilesystem =
    "[[benchmark]]\nname = 'filesystem'\npath = '$TMPDIR'\nsize = '64 KiB'\nseconds = 0.01\n";
inline const std::string kEndless = "[[benchmark]]\nname = 'memory'\narray-size = '128 KiB'\nseconds = '1h'\n";

// Runs the real program, in a folder of its own whose name no shell or file format may trip over.
class Program : public testing::Test {
 protected:
  Program();

  Completed shakedown(const Words& arguments);
  // Saves plan.toml and runs it into out/.
  Completed run_plan(const std::string& plan, const Words& more = {});
  // On two ranks, each of which first runs the shell command `preamble`.
  Completed under_mpirun(const Words& arguments, const std::string& preamble = "true");

  // shakedown() and run_plan(), in the background.
  void start(const Words& arguments);
  void start_plan(const std::string& plan);
  Completed finish();
  pid_t controller() const { return background_->id(); }
  // Waits for `text` to be in a file under out/, and gives what follows it.
  std::string await(const std::string& file, const std::string& text);

  void write(const std::string& name, const std::string& content) const { scratch_.write(folder / name, content); }
  // Puts a shell script in the place of a program.
  void stand_in(const std::string& program, const std::string& script);
  // Everything under a folder, with the content of each file.
  static std::map<std::string, std::string> contents(const std::filesystem::path& top);
  shakedown::Run results() const;
  // "memory.triad ok", in the order stored, each once.
  Words outcomes() const;

 private:
  Command command(const Words& arguments) const;

  ScratchFolder scratch_;
  Completed collected_;
  std::unique_ptr<Process> background_;

 protected:
  const std::filesystem::path folder = scratch_.path() / "it's a \"site\" $HOME";
  const std::filesystem::path temporary = scratch_.path() / "tmp";
  std::map<std::string, std::string> environment{{"TMPDIR", temporary}};
  Words wrapper;  // comes before the program on its command line
};

}  // namespace shakedown
