#include "acceptance/links/link_set.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numbers>
#include <unordered_map>

#include "acceptance/classes.hpp"
#include "acceptance/outliers.hpp"
#include "store/likeness.hpp"
#include "store/link_figures.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

// The pairs of a sweep are neighbours, and the few that span two switches take up to half as long again when all is
// well. Only a matrix has enough long ways to tell what is usual for them.
constexpr double kLeastSweepFactor = 1.75;

std::string fact_or_empty(const Facts& facts, const char* key) { return facts.contains(key) ? facts.at(key) : ""; }

template <class Label>
std::uint32_t number_of(const Label& label, std::map<Label, std::uint32_t>& numbers) {
  return numbers.try_emplace(label, static_cast<std::uint32_t>(numbers.size())).first->second;
}

std::uint64_t key_of(std::uint32_t from, std::uint32_t to) { return std::uint64_t{from} << 32U | to; }

std::size_t count_pairs(const std::vector<MeasuredLink>& links, std::size_t nodes) {
  std::vector<std::vector<std::uint32_t>> partners(nodes);
  for (const MeasuredLink& link : links) partners[std::min(link.from, link.to)].push_back(std::max(link.from, link.to));
  std::vector<std::size_t> last_met(nodes, nodes);
  std::size_t pairs = 0;
  for (std::size_t node = 0; node < nodes; ++node)
    for (const std::uint32_t partner : partners[node]) pairs += std::exchange(last_met[partner], node) != node ? 1 : 0;
  return pairs;
}

// A million figures share a few hundred labels, so each label is looked into once.
class Gatherer {
 public:
  Gatherer(const Run& run, const Matcher& matcher) : run_(run), table_(run.measurements), matcher_(matcher) {
    for (const std::string& name : table_.node.labels()) node_.push_back(add_node(name));
    for (const auto& names : table_.peers.labels()) peer_.push_back(names.size() == 1 ? add_node(names[0]) : kNoIndex);
    std::map<Facts, std::uint32_t> settings;
    for (Facts parameters : table_.parameters.labels()) {
      const bool retest = parameters.erase(kRetest) > 0;
      settings_.push_back({number_of(parameters, settings), retest});
    }
    for (const Facts& facts : table_.provenance.labels())
      origins_.push_back(
          {static_cast<std::uint32_t>(step_of(facts)), facts.contains(kRoundFact), in_stability_phase(facts)});
  }

  void add(const FigureVerdict& figure, std::uint32_t index) {
    const std::uint32_t row = figure.row;
    const Metric* metric = matcher_.metric(row);
    const Setting setting = settings_[table_.parameters.codes()[row]];
    const Origin origin = origins_[table_.provenance.codes()[row]];
    MeasuredLink link{.from = node_[table_.node.codes()[row]], .to = peer_[table_.peers.codes()[row]], .figure = index};
    const bool damaged = origin.matrix && figure.outcome == Outcome::wrong_answer;
    if (metric == nullptr || metric->better == Better::neither || link.to == kNoIndex || link.to == link.from) return;
    if (!damaged && (origin.contended || std::isnan(figure.value))) return;

    const auto [one_class, other_class] = std::minmax(class_of_[link.from], class_of_[link.to]);
    const std::uint32_t number = number_of(
        {table_.metric.codes()[row], setting.number, table_.part.codes()[row], origin.step, one_class, other_class},
        set_numbers_);
    if (number == result_.sets.size()) {
      result_.sets.push_back({.metric = metric,
                              .rail = table_.part[row],
                              .transport = fact_or_empty(table_.parameters[row], kTransportParameter),
                              .matrix = origin.matrix});
      retests_.emplace_back();
    }
    LinkSet& set = result_.sets[number];
    link.cost = damaged ? std::nan("") : set.cost_of(figure.value);
    link.missed = !damaged && matcher_.missed(row, figure.value) != nullptr;
    if (setting.retest && !damaged)
      retests_[number].emplace(key_of(link.from, link.to), link);
    else
      set.links.push_back(link);
  }

  LinkSets finish(std::span<const FigureVerdict> figures) && {
    for (std::size_t number = 0; number < result_.sets.size(); ++number) {
      LinkSet& set = result_.sets[number];
      if (!retests_[number].empty()) join_retests(set, retests_[number], figures);
      set.pairs = count_pairs(set.links, result_.wiring.nodes.size());
      const double gap = least_gap(run_, *set.metric);
      set.gap = set.cost_of(set.metric->better == Better::higher ? std::max(0.0, 1 - gap) : 1 + gap);
      if (!set.matrix) set.gap = std::max(set.gap, std::log(kLeastSweepFactor));
      if (set.pairs < kFewestPeers) set.gap = HUGE_VAL;
    }
    return std::move(result_);
  }

 private:
  struct Setting {
    std::uint32_t number = 0;
    bool retest = false;
  };
  struct Origin {
    std::uint32_t step = 0;
    bool matrix = false;
    bool contended = false;
  };
  using Retests = std::unordered_map<std::uint64_t, MeasuredLink>;

  std::uint32_t add_node(const std::string& name) {
    Wiring& wiring = result_.wiring;
    const std::uint32_t node = number_of(name, node_numbers_);
    if (node < wiring.nodes.size()) return node;
    const Facts& facts = inventory_of(run_.inventory, name);
    const std::string leaf = fact_or_empty(facts, kSwitchFact);
    wiring.nodes.push_back(name);
    wiring.switch_of.push_back(leaf.empty() ? kNoIndex : number_of(leaf, switch_numbers_));
    if (wiring.switch_of.back() == wiring.switches.size()) wiring.switches.push_back(leaf);
    class_of_.push_back(number_of(class_name(facts), class_numbers_));
    return node;
  }

  void join_retests(LinkSet& set, const Retests& retests, std::span<const FigureVerdict> figures) const {
    std::vector<double> steps;
    for (MeasuredLink& link : set.links) {
      const auto found = retests.find(key_of(link.from, link.to));
      if (found == retests.end() || link.broken()) continue;
      link.retest = found->second.figure;
      link.alone = found->second.cost;
      link.missed = found->second.missed;
      if (const auto samples = table_.sample_values(figures[link.retest].row);
          samples.size() > 1 && samples[0] > 0 && samples[1] > 0)
        steps.push_back(std::abs(std::log(samples[1] / samples[0])));
    }
    if (!steps.empty()) set.repeatability = median(steps) / (0.6745 * std::numbers::sqrt2);
  }

  const Run& run_;
  const MeasurementTable& table_;
  const Matcher& matcher_;
  LinkSets result_;
  std::vector<Retests> retests_;  // by set
  // By the codes of the table's columns.
  std::vector<std::uint32_t> node_;
  std::vector<std::uint32_t> peer_;
  std::vector<Setting> settings_;
  std::vector<Origin> origins_;

  std::vector<std::uint32_t> class_of_;  // by node
  std::map<std::string, std::uint32_t> node_numbers_;
  std::map<std::string, std::uint32_t> switch_numbers_;
  std::map<std::string, std::uint32_t> class_numbers_;
  std::map<std::array<std::uint32_t, 6>, std::uint32_t> set_numbers_;
};

}  // namespace

LinkSets gather_links(const Run& run, const Matcher& matcher, std::span<const FigureVerdict> figures) {
  Gatherer gatherer(run, matcher);
  for (std::uint32_t index = 0; index < figures.size(); ++index) gatherer.add(figures[index], index);
  return std::move(gatherer).finish(figures);
}

}  // namespace shakedown
