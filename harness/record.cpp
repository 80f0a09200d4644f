#include "harness/record.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/schedulers/dialogue.hpp"
#include "store/measurement_json.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

std::string encode(const Inventory& inventory) { return "inventory " + facts_to_json(inventory.facts); }
std::string encode(const Measurement& measurement) { return "measurement " + measurement_to_json(measurement); }

std::string encode(const StepBegan& began) {
  return "began " + facts_to_json({{"step", std::to_string(began.step)},
                                   {"time", format_number(began.time)},
                                   {"ranks", std::to_string(began.ranks)}});
}

std::string encode(const StepEnded& ended) {
  return "ended " + facts_to_json({{"outcome", std::string(to_string(ended.outcome))},
                                   {"detail", ended.detail},
                                   {"time", format_number(ended.time)},
                                   {"waiting", joined(ended.waiting, ",")}});
}

std::string encode(Beat /*beat*/) { return "beat {}"; }

std::string encode(const Stall& stall) {
  return "stall " +
         facts_to_json({{"node", stall.node}, {"ranks", std::to_string(stall.node_ranks)}, {"awaited", stall.awaited}});
}

Record decode(std::string_view line) try {
  const std::string_view kind = line.substr(0, line.find(' '));
  const std::string_view json = line.substr(kind.size());
  if (kind == "measurement") return measurement_from_json(json);
  Facts facts = facts_from_json(json);
  if (kind == "inventory") return Inventory{facts};
  if (kind == "beat") return Beat{};
  if (kind == "stall") return Stall{facts.at("node"), std::stoi(facts.at("ranks")), facts.at("awaited")};
  const double time = parse_quantity(facts.at("time"), "");
  if (kind == "began") return StepBegan{std::stoi(facts.at("step")), time, std::stoi(facts.at("ranks"))};
  if (kind == "ended")
    return StepEnded{parse_outcome(facts.at("outcome")), facts.at("detail"), time,
                     facts["waiting"].empty() ? Words{} : split(facts["waiting"], ',')};
  throw std::runtime_error(fmt::format("unknown kind \"{}\"", kind));
} catch (const std::exception& error) {
  throw BadRecord(fmt::format("an unreadable record ({})", error.what()));
}

}  // namespace

std::string record_to_line(const Record& record) {
  return std::visit([](const auto& content) { return encode(content); }, record) + "\n";
}

std::vector<Record> take_records(std::string& text) {
  std::vector<Record> records;
  std::size_t start = 0;
  for (std::size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', start)) {
    records.push_back(decode(std::string_view(text).substr(start, end - start)));
    start = end + 1;
  }
  text.erase(0, start);
  return records;
}

}  // namespace shakedown
