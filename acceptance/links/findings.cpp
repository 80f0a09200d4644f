#include "acceptance/links/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// With so many slow links, a node that does well alone was not merely unlucky.
constexpr std::size_t kPersistentLinks = 16;
// Further switches on the way add less than this to a latency.
constexpr double kFurthestFactor = 2;

// The job's own command, on these two nodes only.
std::string command_between(const Facts& provenance, const std::string& from, const std::string& to) {
  if (!provenance.contains("command")) return "";
  const std::string& command = provenance.at("command");
  const std::size_t program = command.find("shakedown bench links");
  if (program == std::string::npos) return command;
  return fmt::format("mpirun -n 2 --bind-to none --host {},{} {}", from, to, command.substr(program));
}

}  // namespace

// Its message so far is "from n1 to n2 2 GB/s, 80% below the usual 10 GB/s; the same when retested alone".
Finding LinkFindings::about_example(const LinkSet& set, const Explanation& explanation, bool by_fleet) const {
  const MeasurementTable& table = run_.measurements;
  const MeasuredLink& link = set.links[explanation.example];
  const bool load_matters = explanation.only_under_load || explanation.culprit == Culprit::crossing;
  const FigureVerdict& first = figures_[link.figure];
  const FigureVerdict& figure = link.retested() && (link.missed || !load_matters) ? figures_[link.retest] : first;
  const std::string& from = wiring_.nodes[link.from];
  const std::string& to = wiring_.nodes[link.to];
  const std::string& unit = set.metric->unit;
  const bool directed = set.matrix && set.metric->better == Better::higher;
  Finding finding{.part = set.rail,
                  .metric = set.metric->name,
                  .parameters = table.parameters[first.row],
                  .message = fmt::format("{} {} {} {} {}", describe(set.metric->name, table.parameters[first.row]),
                                         directed ? "from" : "between", from, directed ? "to" : "and", to),
                  .command = command_between(table.provenance[first.row], from, to)};
  if (link.broken()) {
    finding.message += " gave a wrong answer: " + table.detail[first.row];
    return finding;
  }

  const Criterion* criterion = by_fleet ? nullptr : matcher_.missed(figure.row, figure.value);
  double expected = set.value_of(explanation.usual);
  if (criterion != nullptr) {
    expected = (criterion->min > figure.value ? criterion->min : criterion->max).value_or(expected);
    finding.clause = criterion->clause;
  }
  finding.measured = figure.value;
  finding.expected = expected;
  finding.message +=
      fmt::format(" {}, {} {} the {}",
                  criterion ? describe_measured(figure.value, *criterion) : format_quantity(figure.value, unit),
                  describe_share(figure.value / expected - 1), figure.value < expected ? "below" : "above",
                  criterion ? fmt::format("limit (required: {})", describe_limits(*criterion))
                            : "usual " + format_quantity(expected, unit));
  if (&figure != &first)
    finding.message += fmt::format(", retested alone (at first {})", format_quantity(first.value, unit));
  else if (link.retested())
    finding.message += fmt::format(", but {} alone", format_quantity(figures_[link.retest].value, unit));
  return finding;
}

std::string LinkFindings::names_of(std::span<const std::uint32_t> nodes) const {
  std::vector<std::string> names;
  for (const std::uint32_t node : nodes) names.push_back(wiring_.nodes[node]);
  return fold_hosts(names);
}

std::string LinkFindings::nodes_on(std::uint32_t leaf) const {
  std::vector<std::uint32_t> nodes;
  for (std::uint32_t node = 0; node < wiring_.nodes.size(); ++node)
    if (wiring_.switch_of[node] == leaf) nodes.push_back(node);
  return fmt::format("{} ({})", wiring_.switches[leaf], names_of(nodes));
}

Blame LinkFindings::of(const LinkSet& set, const Explanation& explanation, bool by_fleet) const {
  Blame blame{kClusterNode, about_example(set, explanation, by_fleet)};
  Finding& finding = blame.finding;
  const std::string count = fmt::format("{} of {}", explanation.links.size(), explanation.measured);
  const auto on_node = [&](const char* cause, const char* which) {
    blame.node = wiring_.nodes[explanation.first];
    finding.cause = cause;
    return fmt::format("{} links {} it are bad", count, which);
  };
  const auto on_cluster = [&](const char* cause, const std::string& part, std::string summary) {
    finding.cause = cause;
    finding.part = describe_place(part, set.rail);
    return summary;
  };
  const auto on_switch = [&](const char* which) {
    return on_cluster("switch", wiring_.switches[explanation.first],
                      fmt::format("{} links {} switch {} are bad", count, which, nodes_on(explanation.first)));
  };
  const auto ends = [&](const std::vector<std::string>& names) {
    const auto [first, second] = std::minmax(names[explanation.first], names[explanation.second]);
    return first + " - " + second;
  };

  const MeasuredLink& example = set.links[explanation.example];
  std::string summary;
  switch (explanation.culprit) {
    case Culprit::node:
      summary = on_node("node", "to and from");
      break;
    case Culprit::sending:
      summary = on_node("direction", "from") + ", though it receives well";
      break;
    case Culprit::receiving:
      summary = on_node("direction", "to") + ", though it sends well";
      break;
    case Culprit::uplink:
      summary = on_switch("over the uplinks of");
      break;
    case Culprit::whole_switch:
      summary = on_switch("through");
      break;
    case Culprit::island:
      summary = on_cluster("switch", names_of(explanation.members),
                           count +
                               " links out of this group are slow, and those within it are not, as if it had a "
                               "switch of its own; tell the plan of the switches");
      if (set.metric->better == Better::lower && (by_fleet || !example.missed) &&
          std::exp(example.cost - explanation.usual) < kFurthestFactor)
        finding.verdict = Verdict::pass;
      break;
    case Culprit::route:
      summary = explanation.first == explanation.second
                    ? on_switch("within")
                    : on_cluster("switch", ends(wiring_.switches),
                                 fmt::format("{} links between the switches {} and {} are bad", count,
                                             nodes_on(explanation.first), nodes_on(explanation.second)));
      break;
    case Culprit::pair:
      summary = on_cluster("pair", ends(wiring_.nodes), "the link is bad");
      break;
    case Culprit::fabric:
      summary = on_cluster("fabric", "", count + " links are bad, which points to the fabric or to MPI's settings");
      break;
    case Culprit::crowding:
      summary = on_cluster("congestion", "",
                           fmt::format("{} links were slow in their round, but not the {} that were retested alone",
                                       count, std::ranges::count_if(explanation.links, [&](std::uint32_t index) {
                                         return set.links[index].retested();
                                       })));
      finding.verdict = Verdict::pass;
      break;
    case Culprit::crossing:
      summary = on_cluster("congestion", "uplinks", "under load, links between switches are slower than within one");
      finding.verdict = Verdict::pass;
      break;
  }

  if (explanation.only_under_load && finding.verdict == Verdict::fail) summary += ", but only under load";
  if (explanation.only_under_load && blame.node != kClusterNode) {
    summary = on_cluster("congestion", std::exchange(blame.node, kClusterNode), summary + "; look at its switch");
    if (!example.missed && explanation.links.size() < kPersistentLinks) finding.verdict = Verdict::pass;
  }
  if (example.broken()) finding.cause = to_string(Outcome::wrong_answer);
  finding.message = fmt::format("{}: {}", summary, finding.message);
  return blame;
}

std::string link_headline(const std::string& cause) {
  static const Facts headlines{{"node", "its links are slow"},
                               {"direction", "slow in one direction"},
                               {"rail", "one rail is slow"},
                               {"pair", "a slow pair"},
                               {"switch", "a slow switch"},
                               {"fabric", "most links miss a limit"},
                               {"congestion", "slow only under load"},
                               {"suspect", "at one end of a bad link"},
                               {"wrong_answer", "data arrives damaged"}};
  return "network: " + headlines.at(cause);
}

Finding suspect_finding(const Finding& fault, const std::string& partner) {
  return {.verdict = Verdict::incomplete,
          .cause = "suspect",
          .metric = fault.metric,
          .parameters = fault.parameters,
          .message = fmt::format("{} with {} is bad, and no other link shows whether this node is to blame",
                                 describe(fault.metric, fault.parameters), partner),
          .command = fault.command,
          .clause = fault.clause};
}

}  // namespace shakedown
