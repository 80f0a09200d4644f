#include "tests/harness/program.hpp"

#include <algorithm>
#include <cstdlib>

#include "store/results_file.hpp"
#include "tests/eventually.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kLimit(200);
const Words kRunPlan{"run", "plan.toml", "--out", "out", "--scheduler", "local"};

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Program::Program() {
  fs::create_directory(folder);
  fs::create_directory(temporary);
}

Command Program::command(const Words& arguments) const {
  return {joined(joined({"/usr/bin/env", "-C", folder}, wrapper), joined({SHAKEDOWN_PROGRAM}, arguments)), environment};
}

Completed Program::shakedown(const Words& arguments) { return run_process(command(arguments), kLimit); }

Completed Program::run_plan(const std::string& plan, const Words& more) {
  write("plan.toml", plan);
  return shakedown(joined(kRunPlan, more));
}

Completed Program::under_mpirun(const Words& arguments, const std::string& preamble) {
  wrapper = {"mpirun", "-n", "2", "--bind-to", "none", "--oversubscribe", "--allow-run-as-root"};
  wrapper = joined(wrapper, {"sh", "-c", preamble + R"(; exec "$0" "$@")"});
  environment.insert({{"OMPI_MCA_pml", "ob1"}, {"OMPI_MCA_btl", "self,vader"}, {"OMPI_MCA_oob_tcp_if_include", "lo"}});
  return shakedown(arguments);
}

void Program::start_plan(const std::string& plan) {
  write("plan.toml", plan);
  start(kRunPlan);
}

void Program::stand_in(const std::string& program, const std::string& script) {
  write("bin/" + program, "#!/bin/sh\n" + script);
  fs::permissions(folder / "bin" / program, fs::perms::owner_all);
  environment.try_emplace("PATH", (folder / "bin").string() + ":" + std::getenv("PATH"));
}

void Program::start(const Words& arguments) {
  collected_ = {};
  Command run = command(arguments);
  run.on_output = [this](std::string_view text) { collected_.output += text; };
  run.on_error = [this](std::string_view text) { collected_.error += text; };
  background_ = std::make_unique<Process>(run);
}

Completed Program::finish() {
  background_->wait_for(kLimit);
  collected_.ending = background_->stop();
  return collected_;
}

std::string Program::await(const std::string& file, const std::string& text) {
  const fs::path path = folder / "out" / file;
  std::string content;
  if (!eventually([&] { return fs::exists(path) && (content = read_file(path)).find(text) != std::string::npos; }))
    throw std::runtime_error("never saw \"" + text + "\" in " + file + ":\n" + content);
  return content.substr(content.find(text) + text.size());
}

std::map<std::string, std::string> Program::contents(const fs::path& top) {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top))
    files[entry.path().lexically_relative(top)] = entry.is_regular_file() ? read_file(entry) : "";
  return files;
}

Run Program::results() const { return read_results(folder / "out/results.h5"); }

Words Program::outcomes() const {
  const MeasurementTable table = results().measurements;
  Words seen;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::string& metric = table.metric[row];
    if (metric.starts_with("network.") && metric != "network.latency" && metric != "network.bandwidth") continue;
    const std::string outcome = table.metric[row] + " " + std::string(to_string(table.outcome[row]));
    if (std::ranges::find(seen, outcome) == seen.end()) seen.push_back(outcome);
  }
  return seen;
}

}  // namespace shakedown
