#include "harness/schedulers/dialogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <sstream>
#include <system_error>

#include "platform/process.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Kind = SchedulerError::Kind;

constexpr std::chrono::minutes kPatience(2);

// Exit statuses do not tell these apart. The phrases are those of all the schedulers, in lower case.
Kind kind_of(const std::string& complaint) {
  constexpr std::array kFull{"submitjob", "jobs are allowed", "would exceed", "maximum number of jobs",
                             "pending job threshold"};
  constexpr std::array kUnanswered{"timed out",  "timeout",     "unable to contact", "connect",        "try again",
                                   "temporar",   "communicati", "commlib",           "not responding", "is down",
                                   "zero bytes", "end of file", "failed receiving"};
  const auto said = [text = lower_case(complaint)](const char* phrase) { return contains(text, phrase); };
  if (std::ranges::any_of(kFull, said)) return Kind::full;
  return std::ranges::any_of(kUnanswered, said) ? Kind::unanswered : Kind::refused;
}

}  // namespace

std::string ask(const Words& command, const Facts& environment) try {
  const Completed done = run_process({command, environment}, kPatience);
  if (done.ending.succeeded()) return done.output;
  if (done.ending.stopped) throw SchedulerError(Kind::unanswered, command.front() + " did not answer");
  const std::string complaint = joined(words_of(done.error + " " + done.output), " ");
  throw SchedulerError(done.ending.signal != 0 ? Kind::unanswered : kind_of(complaint),
                       fmt::format("{} {}: {}", command.front(), done.ending.describe(), clipped(complaint, 400)));
} catch (const std::system_error& error) {
  throw SchedulerError(error.code() == std::errc::no_such_file_or_directory ? Kind::refused : Kind::unanswered,
                       error.what());
}

std::string job_id_in(std::string_view reply, std::string_view prefix, std::string_view stops) {
  std::string id;
  for (const std::string& line : split(reply, '\n')) {
    if (!line.starts_with(prefix)) continue;
    const std::string word = line.substr(prefix.size(), line.find_first_of(stops, prefix.size()) - prefix.size());
    if (word.find_first_of("0123456789") == 0 && word.find_first_of(" \t:") == std::string::npos) id = word;
  }
  if (id.empty())
    throw SchedulerError(Kind::unanswered, fmt::format("no job id in the reply \"{}\"", clipped(trimmed(reply), 200)));
  return id;
}

Words split(std::string_view text, char separator, std::size_t most) {
  Words pieces;
  for (auto end = text.find(separator); end != std::string_view::npos && pieces.size() + 1 < most;
       end = text.find(separator)) {
    pieces.emplace_back(trimmed(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  pieces.emplace_back(trimmed(text));
  return pieces;
}

Words words_of(std::string_view text) {
  Words words;
  std::istringstream stream{std::string(text)};
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

std::vector<Words> rows_of(std::string_view reply, std::size_t columns) {
  std::vector<Words> rows;
  for (const std::string& line : split(reply, '\n'))
    if (Words row = split(line, '|', columns); row.size() == columns) rows.push_back(std::move(row));
  return rows;
}

std::vector<Facts> stanzas_of(std::string_view reply, std::string_view heading) {
  std::vector<Facts> stanzas;
  std::istringstream stream{std::string(reply)};
  std::string title;
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with("    ")) {
      // A value may hold line ends, as the shell functions in a job's environment do.
      if (line.starts_with(heading)) title = line.substr(heading.size());
    } else if (const Words pair = split(line, '=', 2); pair.size() == 2) {
      if (!trimmed(title).empty()) stanzas.push_back({{"", title}});
      title.clear();
      if (!stanzas.empty()) stanzas.back().try_emplace(pair[0], pair[1]);
    }
  }
  return stanzas;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

int leading_integer(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

int element_of(std::string_view id) { return contains(id, "[") ? leading_integer(id.substr(id.find('[') + 1)) : 0; }

std::string array_of(std::string id) {
  if (contains(id, "[")) id.erase(id.find('[') + 1, id.find(']') - id.find('[') - 1);
  return id;
}

std::optional<double> parse_ctime(const std::string& text) {
  std::tm parts{};
  parts.tm_isdst = -1;
  if (!strptime(text.c_str(), "%a %b %d %H:%M:%S %Y", &parts)) return std::nullopt;
  return static_cast<double>(std::mktime(&parts));
}

std::string clock_time(Seconds duration) {
  const auto seconds = static_cast<long long>(std::ceil(duration.count()));
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::optional<double> parse_clock_time(std::string_view text) {
  const Words parts = split(text, ':');
  if (parts.size() != 3) return std::nullopt;
  return 3600.0 * leading_integer(parts[0]) + 60 * leading_integer(parts[1]) + leading_integer(parts[2]);
}

std::string batch_script(std::string_view marker, const Words& options, std::string_view element_variable,
                         const JobRequest& request) {
  std::string text = "#!/bin/bash\n";
  for (const Words* lines : {&options, &request.settings.directives})
    for (const std::string& line : *lines)
      text += line.starts_with('#') ? line + "\n" : fmt::format("{} {}\n", marker, line);
  if (request.elements > 0) text += fmt::format("element=${}\n", element_variable);
  return text + request.body;
}

Words followed_by(Words first, const Words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

void add_option(Words& options, std::string_view flag, const std::string& value) {
  if (!value.empty()) options.push_back(std::string(flag) + value);
}

}  // namespace shakedown
