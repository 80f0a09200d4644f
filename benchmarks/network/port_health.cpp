// The state, rate and width of each InfiniBand, Omni-Path and RoCE port, against the plan.

#include <algorithm>
#include <ranges>

#include "benchmarks/context.hpp"
#include "benchmarks/network/list.hpp"
#include "benchmarks/network/ports.hpp"
#include "benchmarks/network/words.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

void check_rate(std::string_view text) {
  if (!(parse_quantity(text, "B/s") > 0)) throw InputError("it must be more than zero");
}

const TextParameter kPorts({.name = "ports",
                            .help = "the ports that must be active, as in mlx5_0:1,mlx5_1 (default: at least one, on a "
                                    "node with an InfiniBand or Omni-Path adapter)"});
const TextParameter kRate({.name = "rate", .help = "the least rate of each, as in 400 Gb/s", .check = check_rate});
const IntegerParameter kWidth({.name = "width",
                               .help = "the fewest lanes of each (default: more than one, except on Ethernet)",
                               .min = 1,
                               .max = 12});
const TextParameter kFirmware({.name = "firmware", .help = "the firmware version that each must have"});

const Metric kState{.name = "port.state", .subsystem = "network", .help = "1 if the port is active and as planned"};
const Metric kActive{.name = "port.count",
                     .better = Better::higher,
                     .subsystem = "network",
                     .least_gap = 0.05,
                     .help = "the active InfiniBand, Omni-Path and RoCE ports"};
const Metric kPortRate{.name = "port.rate",
                       .unit = "B/s",
                       .better = Better::higher,
                       .subsystem = "network",
                       .least_gap = 0.05,
                       .help = "the rate that the port has negotiated"};
const Metric kPortWidth{.name = "port.width",
                        .better = Better::higher,
                        .subsystem = "network",
                        .least_gap = 0.05,
                        .help = "the lanes that the port uses"};

Verification against_plan(const Port& port, const Arguments& arguments) {
  const auto rate = arguments.find(kRate);
  const auto width = arguments.find(kWidth);
  const auto firmware = arguments.find(kFirmware);
  if (port.rate <= 0 || port.width <= 0)
    return Verification::unknown(fmt::format("the rate of port {} cannot be read", port.name()));
  if (port.width < width.value_or(port.layer == LinkLayer::ethernet ? 1 : 2))
    return Verification::fault(
        "narrow_link",
        fmt::format("port {} runs at {}, on {} {}; reseat or replace its cable", port.name(), port.rate_text,
                    width ? "fewer lanes than the planned" : "only", width ? std::to_string(*width) : "one lane"));
  if (rate && port.rate < 0.999 * parse_quantity(*rate, "B/s"))
    return Verification::fault(
        "slow_link", fmt::format("port {} runs at {}, below the planned {}", port.name(), port.rate_text, *rate));
  if (firmware && port.firmware.empty())
    return Verification::unknown(fmt::format("the firmware version of {} cannot be read", port.device));
  if (firmware && port.firmware != *firmware)
    return Verification::fault(
        "firmware", fmt::format("{} has firmware {}, not the planned {}", port.device, port.firmware, *firmware));
  return Verification::passed();
}

// The second port of an adapter often has no cable, so a port that is down is a fault only where it is `needed`.
Verification of_inactive(const Port& port, bool needed) {
  if (port.state.empty()) return Verification::unknown(port.trouble());
  if (port.physical_state == "LinkUp" && port.layer != LinkLayer::ethernet)
    return Verification::fault("no_subnet_manager", port.trouble());
  return needed ? Verification::fault("port_down", port.trouble()) : Verification::remark("port_down", port.trouble());
}

void run(Context& context) {
  const SystemFiles files;
  const Arguments& arguments = context.arguments();
  const std::vector<std::string> named = comma_separated(arguments.find(kPorts).value_or(""));
  const bool planned = !arguments.given().empty();
  std::vector<Port> ports = read_ports(files);
  std::vector<Figure> figures;
  const auto add = [&](const Metric& metric, const std::string& part, double value, Verification verification,
                       Facts provenance = {}) {
    figures.push_back({.metric = metric.name,
                       .part = part,
                       .provenance = std::move(provenance),
                       .samples = single_sample(value),
                       .verification = std::move(verification),
                       .peers = std::vector<std::string>()});
  };

  for (const std::string& name : named)
    if (std::ranges::none_of(ports, [&](const Port& port) { return port.is_called(name); }))
      add(kState, name, 0, Verification::fault("missing_port", fmt::format("there is no port {}", name)));
  for (const std::string& address : portless_adapters(files))
    add(kState, address, 0,
        Verification::fault("missing_port", "the adapter is on the PCI bus, but shows no port; is its driver loaded?"));

  // Many Ethernet adapters can do RoCE and are never asked to. They count if they are named, or are all that there is.
  const auto is_native = [](const Port& port) { return port.layer != LinkLayer::ethernet; };
  const bool native = std::ranges::any_of(ports, is_native);
  std::erase_if(ports, [&](const Port& port) {
    if (named.empty()) return native ? !is_native(port) : !planned && !port.active();
    return std::ranges::none_of(named, [&](const std::string& name) { return port.is_called(name); });
  });

  const auto active = std::ranges::count_if(ports, &Port::active);
  for (const Port& port : ports) {
    if (!port.active()) {
      add(kState, port.name(), 0, of_inactive(port, !named.empty() || active == 0), port.facts());
      continue;
    }
    add(kState, port.name(), 1, against_plan(port, arguments), port.facts());
    if (port.rate > 0) add(kPortRate, port.name(), port.rate, Verification::passed(), port.facts());
    if (port.width > 0) add(kPortWidth, port.name(), port.width, Verification::passed());
  }

  const std::string none = "there is no InfiniBand, Omni-Path or RoCE port";
  if (!figures.empty())
    add(kActive, "", static_cast<double>(active), Verification::passed());
  else if (planned)
    add(kState, "", 0, Verification::fault("missing_port", none));
  else
    figures.push_back({.metric = kState.name, .verification = {Outcome::not_applicable, none}});
  context.record_all(figures);
}

}  // namespace

Benchmark ports_benchmark() {
  return {.name = "ports",
          .help = "the state, rate, width and firmware of InfiniBand, Omni-Path and RoCE ports",
          .parameters = {kPorts, kRate, kWidth, kFirmware},
          .metrics = {kState, kActive, kPortRate, kPortWidth},
          .single_threaded = true,
          .owes = [](const Arguments&) { return std::vector{kState.name}; },
          .run = run};
}

}  // namespace shakedown
