#include "benchmarks/filesystem/team.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "store/measurement_json.hpp"

namespace shakedown::storage {

bool Roster::leads() const { return std::ranges::find(node_of, node()) - node_of.begin() == rank; }

std::string Roster::describe(int other) const { return fmt::format("rank {} on {}", other, nodes[node_of[other]]); }

std::string Team::ask(Ask what, std::string_view bytes) const {
  line_.send(static_cast<int>(what), bytes);
  std::optional<Message> answer = line_.receive();
  if (!answer) throw std::runtime_error("the rank has gone");
  return std::move(answer->bytes);
}

void Team::reduce(Ask what, std::span<double> values) {
  if (size() == 1) return;
  const auto start = Clock::now();
  const std::string answer = ask(what, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  answer.copy(reinterpret_cast<char*>(values.data()), values.size_bytes());
  waited_ += seconds_since(start);
}

void Team::meet() { reduce(Ask::meet, {}); }
void Team::sum(std::span<double> values, Among among) {
  reduce(among == Among::all ? Ask::sum : Ask::node_sum, values);
}
void Team::max(std::span<double> values, Among among) {
  reduce(among == Among::all ? Ask::max : Ask::node_max, values);
}

double Team::sum(double value, Among among) {
  sum({&value, 1}, among);
  return value;
}

double Team::max(double value, Among among) {
  max({&value, 1}, among);
  return value;
}

void Team::note(const Figure& figure) const {
  if (!leads()) return;
  Measurement carrier{.node = nodes[node()],
                      .metric = figure.metric,
                      .parameters = figure.parameters,
                      .provenance = figure.provenance,
                      .samples = figure.samples,
                      .outcome = figure.verification.outcome,
                      .detail = figure.verification.detail};
  if (!figure.verification.cause.empty()) carrier.provenance[kCause] = figure.verification.cause;
  ask(Ask::note_figure, measurement_to_json(carrier));
}

void Team::note_sharing(bool shared) const { ask(Ask::note_sharing, shared ? "shared" : ""); }

Figure decoded_figure(const std::string& bytes) {
  const Measurement carrier = measurement_from_json(bytes);
  return {.metric = carrier.metric,
          .parameters = carrier.parameters,
          .provenance = carrier.provenance,
          .samples = carrier.samples,
          .verification = {carrier.outcome, carrier.detail}};
}

}  // namespace shakedown::storage
