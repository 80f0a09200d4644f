#include "tests/harness/simulator.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <list>

#include "harness/schedulers/dialogue.hpp"
#include "harness/segments.hpp"
#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "platform/shell.hpp"
#include "store/host_list.hpp"

namespace shakedown {

namespace fs = std::filesystem;

struct Simulator::Task {
  Task(std::string job_name, const fs::path& script)
      : name(std::move(job_name)), directory(script.parent_path().parent_path().parent_path()) {
    const std::string text = read_file(script);
    const auto option = [&](const std::string& flag) {
      std::string value = words_of(text.substr(text.rfind(flag))).at(1);
      std::erase(value, '\'');
      return value;
    };
    number = std::stoi(option("--job"));
    nodes = expand_hosts(option("--nodes"));
    steps = split(option("--steps"), ',');
  }

  std::string name;
  RunDirectory directory;
  int number = 0;
  Words nodes;
  Words steps;
  int age = 0;
};

Simulator::Simulator(fs::path folder) : folder_(std::move(folder)) {
  fs::create_directories(folder_);
  for (const char* name : {"queue", "states"}) write_whole(folder_ / name, "");
  player_ = std::thread([this] { play(); });
}

Simulator::~Simulator() {
  over_ = true;
  player_.join();
}

std::string Simulator::table(const std::string& poll_every, const std::string& settle) const {
  const auto command = [&](const std::string& name, const std::string& work) {
    const std::string line =
        fmt::format("cd {0}; [ ! -e before-{1} ] || . ./before-{1}; {2}", shell_quote(folder_.string()), name, work);
    return fmt::format("{} = {}\n", name, toml_string(line));
  };
  return fmt::format("[scheduler]\nname = 'custom'\npoll-every = '{}'\nsettle = '{}'\n", poll_every, settle) +
         command("submit", R"(printf '%s %s\n' "$NAME" "$SCRIPT" >>queue; echo "$NAME")") +
         command(
             "poll",
             R"(awk 'FILENAME == "states" { s[$1] = $2; next } s[$1] != "gone" { print $1, $1, s[$1] }' states queue)") +
         command("cancel", R"(echo "$ID gone" >>states)");
}

void Simulator::set(const std::string& node, Fault fault) {
  const std::scoped_lock lock(mutex_);
  faults_[node] = fault;
}

bool Simulator::has(const Words& nodes, Fault fault) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(nodes, [&](const std::string& node) { return faults_[node] == fault; });
}

Words Simulator::submitted() const {
  Words names;
  for (const std::string& line : split(read_file(folder_ / "queue"), '\n'))
    if (!line.empty()) names.push_back(words_of(line).front());
  return names;
}

void Simulator::announce(const std::string& name, const std::string& state) const {
  Descriptor(folder_ / "states", O_WRONLY | O_APPEND).write_all(name + " " + state + "\n");
}

void Simulator::play() {
  const Descriptor queue(folder_ / "queue", O_RDONLY);
  std::list<Task> tasks;
  for (std::string unread; !over_; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    Words lines = split(unread + queue.read_all(), '\n');
    unread = lines.back();
    lines.pop_back();
    for (const std::string& line : lines) tasks.emplace_back(split(line, ' ', 2)[0], split(line, ' ', 2)[1]);
    tasks.remove_if([&](Task& task) { return !advance(task); });
  }
}

bool Simulator::advance(Task& task) {
  if (has(task.nodes, Fault::waits)) return true;
  if (has(task.nodes, Fault::stuck)) {
    announce(task.name, "stuck");
    return false;
  }
  const bool late = has(task.nodes, Fault::late);
  if (++task.age == 1) {
    const bool starts = !has(task.nodes, Fault::silent) && fs::create_directory(task.directory.claim(task.number));
    announce(task.name, starts && !late ? "running" : "gone");
    if (starts && late) std::ofstream(task.directory.segment(task.number, 1)) << "inventory {}\n";
    return starts;
  }
  if (late && task.age < 10) return true;
  write_records(task);
  announce(task.name, "gone");
  return false;
}

void Simulator::write_records(const Task& task) {
  if (!plans_.contains(task.directory.path())) plans_[task.directory.path()] = load_plan(task.directory.plan());
  int segments = 0;
  Facts inventory{{"hostname", task.nodes.front()}};
  for (int fact = 0; fact < 24; ++fact) inventory[fmt::format("fact.{}", fact)] = "as long as a model name is";
  std::string lines = record_to_line(Inventory{inventory});
  const auto send = [&] {
    ++segments;
    std::ofstream(task.directory.segment(task.number, segments))
        << sealed_segment(std::exchange(lines, {}), task.name, segments);
  };
  for (const std::string& number : task.steps) {
    const Step& step = plans_[task.directory.path()].step(std::stoi(number));
    lines += record_to_line(StepBegan{std::stoi(number), calendar_time()});
    send();
    const bool broken = task.nodes.size() > 1 ? has(task.nodes, Fault::breaks_groups)
                                              : number == "1" && has(task.nodes, Fault::crashes);
    const double value = has(task.nodes, Fault::slow) ? 10 : 100;
    for (const std::string& node : broken ? Words{} : task.nodes) {
      Words peers = task.nodes.size() <= kMostNamedNodes ? task.nodes : Words{};
      std::erase(peers, node);
      for (const Metric& metric : owed_metrics(*step.benchmark, step.arguments))
        lines +=
            record_to_line(Measurement{.node = node,
                                       .peers = peers,
                                       .metric = metric.name,
                                       .provenance = {{"command", command_line(*step.benchmark, step.arguments, 1)}},
                                       .samples = std::vector<Sample>(10, {calendar_time(), value}),
                                       .value = value,
                                       .outcome = Outcome::ok});
    }
    lines +=
        record_to_line(StepEnded{broken ? Outcome::error : Outcome::ok, broken ? "it crashed" : "", calendar_time()});
  }
  send();
}

}  // namespace shakedown
