#include "harness/journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>
#include <set>

#include "harness/schedulers/dialogue.hpp"
#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "store/host_list.hpp"
#include "store/measurement_json.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// In results.h5 every event is as wide as the widest. The journal keeps them whole.
constexpr std::size_t kMostEventNodeBytes = 60;
constexpr std::size_t kMostEventBytes = 240;

// The fields of a line are said once, for both directions.
template <class AnyJob, class Visit>
void job_fields(AnyJob& job, Visit visit) {
  visit("job", job.number);
  visit("nodes", job.nodes);
  visit("attempt", job.attempt);
  visit("steps", job.steps);
  visit("phase", job.scope);
  visit("follows", job.follows);
  visit("partner", job.partner);
  visit("suspect", job.suspect);
  visit("tidies", job.tidies);
  visit("stability", job.stability);
}

template <class AnyConclusion, class Visit>
void conclusion_fields(AnyConclusion& conclusion, Visit visit) {
  visit("detail", conclusion.detail);
  visit("segments", conclusion.segments);
  visit("hostname", conclusion.hostname);
  visit("outcome", conclusion.outcome);
  visit("blamed", conclusion.blamed);
  visit("lost", conclusion.lost);
  visit("failed", conclusion.failed);
  visit("settled", conclusion.settled);
  visit("broken", conclusion.broken);
  visit("redo", conclusion.redo);
  visit("retest", conclusion.retest);
  visit("untidy", conclusion.untidy);
  visit("boot", conclusion.boot);
  visit("wrong", conclusion.wrong);
  visit("void", conclusion.void_job);
  visit("never_ran", conclusion.never_ran);
  visit("seconds", conclusion.seconds);
}

std::string encode(const std::string& text) { return text; }
std::string encode(const Words& nodes) { return joined(nodes, ","); }
std::string encode(const Steps& steps) { return fmt::to_string(fmt::join(steps, ",")); }
std::string encode(Outcome outcome) { return outcome == Outcome::not_run ? "" : std::string(to_string(outcome)); }
std::string encode(auto number) {
  return static_cast<int>(number) == 0 ? "" : std::to_string(static_cast<int>(number));
}

void decode(const std::string& text, std::string& field) { field = text; }
void decode(const std::string& text, Words& nodes) { nodes = split(text, ','); }
void decode(const std::string& text, Outcome& outcome) { outcome = parse_outcome(text); }
void decode(const std::string& text, Steps& steps) {
  for (const std::string& number : split(text, ',')) steps.push_back(std::stoi(number));
}
template <class Number>
void decode(const std::string& text, Number& number) {
  number = static_cast<Number>(std::stoi(text));
}

auto writer(Facts& line) {
  return [&line](const char* key, const auto& field) {
    if (std::string text = encode(field); !text.empty()) line[key] = std::move(text);
  };
}

auto reader(const Facts& line) {
  return [&line](const char* key, auto& field) {
    if (const auto found = line.find(key); found != line.end()) decode(found->second, field);
  };
}

}  // namespace

bool StabilityLog::is_unavailable(const std::string& node) const {
  const auto found = unavailable.find(node);
  return found != unavailable.end() && std::isinf(found->second.back().to);
}

double StabilityLog::watched(double now) const {
  double seconds = now - began;
  for (const Period& gap : unwatched) seconds -= gap.to - gap.from;
  return seconds;
}

Journal::Journal(std::filesystem::path file) : file_(std::move(file)) {
  if (!std::filesystem::exists(file_)) return;
  const std::string text = read_file(file_);
  std::size_t start = 0;
  for (std::size_t end = text.find('\n'); end != std::string::npos; start = end + 1, end = text.find('\n', start)) {
    try {
      apply(facts_from_json(std::string_view(text).substr(start, end - start)));
    } catch (const std::exception& error) {
      throw InputError("{}:{}: the journal is damaged ({})", file_.string(), lines_ + 1, error.what());
    }
  }
  if (start < text.size()) torn_at_ = start;
}

Journal Journal::in_memory() const {
  Journal copy = *this;
  copy.file_.clear();
  copy.torn_at_.reset();
  return copy;
}

void Journal::start(const std::string& plan_name, const std::string& command, const Words& nodes) {
  const std::string id = fmt::format("{:06x}", std::random_device()() & 0xffffffU);
  add("started", {{"run", id}, {"plan", plan_name}, {"detail", command}, {"nodes", encode(nodes)}});
}

void Journal::submit(const Job& job) {
  Facts line;
  job_fields(job, writer(line));
  add("submitted", line);
}

void Journal::accept(int job, const std::string& id) {
  add("accepted", {{"job", encode(job)}, {"detail", "id " + id}});
}

void Journal::conclude(int job, const Conclusion& conclusion) {
  Facts line{{"job", encode(job)}};
  conclusion_fields(conclusion, writer(line));
  add("ended", line);
}

void Journal::add_nodes(const Words& nodes) { add("added", {{"nodes", encode(nodes)}}); }

void Journal::repair(const Words& nodes, const std::string& note) {
  add("repaired", {{"nodes", encode(nodes)}, {"detail", note}});
}

void Journal::revise(int job, const Words& failed, const Steps& retest) {
  add("revised", {{"job", encode(job)}, {"failed", encode(failed)}, {"retest", encode(retest)}});
}

void Journal::declare(const Words& nodes, Facts facts) {
  facts["nodes"] = encode(nodes);
  add("declared", facts);
}

Facts Journal::declared(const std::string& node) const {
  const auto found = declaration_of_.find(node);
  return found == declaration_of_.end() ? Facts{} : declarations_[found->second];
}

void Journal::remark(const std::string& kind, const Words& nodes, const std::string& detail) {
  add(kind, {{"nodes", encode(nodes)}, {"detail", detail}});
}

void Journal::resume_watch(double since) { add("unwatched", {{"detail", format_number(since)}}); }

void Journal::mark_unavailable(const Words& nodes, const std::string& reason) { remark("unavailable", nodes, reason); }
void Journal::mark_available(const Words& nodes) { remark("available", nodes, ""); }

void Journal::add(const std::string& event, Facts line) {
  line.insert({{"event", event}, {"time", format_number(calendar_time())}});
  if (torn_at_) std::filesystem::resize_file(file_, *torn_at_);
  torn_at_.reset();
  if (!file_.empty()) (events_.empty() ? write_whole : append_to_file)(file_, facts_to_json(line) + "\n");
  apply(std::move(line));
}

void Journal::apply(Facts line) {
  Event event{parse_quantity(line.at("time"), ""), "", line.at("event"), line["detail"]};
  if (line.contains("job") ? apply_to_job(event, line) : apply_to_run(event, line))
    events_.push_back(
        {event.time, clipped(event.node, kMostEventNodeBytes), event.kind, clipped(event.detail, kMostEventBytes)});
  // `resume` writes these before its controller starts.
  if (event.kind != "reopened" && event.kind != "added" && event.kind != "repaired" && event.kind != "declared")
    last_watched_ = event.time;
  ++lines_;
}

bool Journal::apply_to_job(Event& event, Facts& line) {
  if (event.kind == "submitted") {
    job_fields(jobs_.emplace_back(JobRecord{.submitted = event.time}).job, reader(line));
    event.detail = "attempt " + line.at("attempt");
  }
  JobRecord& record = jobs_.at(std::stoi(line.at("job")) - 1);
  if (event.kind == "accepted") record.id = split(event.detail, ' ', 2).back();
  if (event.kind == "ended") {
    conclusion_fields(record.conclusion.emplace(), reader(line));
    record.ended = event.time;
  }
  if (event.kind == "revised" && record.conclusion) {
    record.conclusion->failed.clear();
    record.conclusion->retest.clear();
    std::erase_if(line, [](const auto& field) { return field.second.empty() || field.first == "detail"; });
    conclusion_fields(*record.conclusion, reader(line));
    return false;
  }
  if (line.contains("hostname")) node_by_hostname_[line["hostname"]] = record.job.nodes.front();
  event.node = fold_hosts(record.job.nodes);
  event.detail = fmt::format("job {}: {}", record.job.number, event.detail);
  return !record.job.stability;
}

bool Journal::apply_to_run(Event& event, Facts& line) {
  const std::string& kind = event.kind;
  Words nodes;
  reader(line)("nodes", nodes);
  finished_ = kind == "finished";
  if (kind == "started")
    std::tie(run_id_, plan_name_, command_) = std::tie(line.at("run"), line.at("plan"), line["detail"]);
  else
    event.node = fold_hosts(nodes);
  if (kind == "started" || kind == "added") nodes_.insert(nodes_.end(), nodes.begin(), nodes.end());
  if (kind == "cancelled" || kind == "reopened") cancelled_ = kind == "cancelled";
  if (kind == "declared") {
    for (const char* key : {"nodes", "time", "event", "detail"}) line.erase(key);
    for (const std::string& node : nodes) declaration_of_[node] = declarations_.size();
    declarations_.push_back(line);
    return false;
  }
  if (kind == "reopened")
    for (JobRecord& record : jobs_) record.reopened = record.conclusion.has_value();
  if (kind == "repaired") {
    const std::set<std::string> named(nodes.begin(), nodes.end());
    for (JobRecord& record : jobs_)
      for (const std::string& node : record.job.tested())
        if (named.contains(node)) record.repaired.push_back(node);
  }
  return apply_to_stability(event, nodes);
}

bool Journal::apply_to_stability(const Event& event, const Words& nodes) {
  StabilityLog& log = stability_;
  if (event.kind == "added" || event.kind == "repaired" || event.kind == "mix_dropped") {
    if (log.going()) log.ended = last_watched_;
    log.last_job = static_cast<int>(jobs_.size());
    if (log.began > 0) earlier_stability_.push_back(log);
    log = {};
    return event.kind != "mix_dropped";
  }
  if (event.kind == "mix_began") {
    log = {.began = event.time, .first_job = static_cast<int>(jobs_.size()) + 1};
  } else if (event.kind == "mix_ended") {
    log.ended = event.time;
  } else if (event.kind == "mix_without") {
    for (const std::string& node : nodes) log.left_out[node] = event.detail;
  } else if (event.kind == "unwatched") {
    log.unwatched.push_back({parse_quantity(event.detail, ""), event.time});
  } else if (event.kind == "unavailable") {
    for (const std::string& node : nodes) log.unavailable[node].push_back({.from = event.time, .reason = event.detail});
  } else if (event.kind == "available") {
    for (const std::string& node : nodes) log.unavailable.at(node).back().to = event.time;
  } else if (event.kind != "watching") {
    return true;
  }
  return false;
}

}  // namespace shakedown
