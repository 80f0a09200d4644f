// Figures that other lattice codes can confirm: the plaquette of a gauge file, and a pion correlator on it.
#include <fmt/format.h>

#include "benchmarks/lattice/devices.hpp"
#include "benchmarks/list.hpp"
#include "kernels/correlator.hpp"
#include "kernels/gauge/file.hpp"
#include "kernels/seeded.hpp"
#include "kernels/verification.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

using namespace qcd;

const PathParameter kFile({.name = kGauge.name, .help = "a MILC, NERSC or ILDG file", .required = true});
const ChoiceParameter kPionOperator({.name = kOperator.name,
                                     .help = "the operator of the pion correlator (default: only the plaquette)",
                                     .choices = kOperator.choices});
const NumberParameter kMass({.name = "mass", .help = "the quark mass", .default_value = "0.1", .min = -3, .max = 100});
const IntegerParameter kPionLs(
    {.name = kLs.name, .help = kLs.help, .default_value = "8", .min = kLs.min, .max = kLs.max});
const NumberParameter kM5({.name = "m5", .help = "the domain-wall height", .default_value = "1.8", .min = 0, .max = 3});
const NumberParameter kU0(
    {.name = "u0", .help = "asqtad's tadpole factor", .default_value = "0.8441", .min = 0.1, .max = 2});
const IntegerParameter kMostIterations({.name = "max-iterations",
                                        .help = "after which a solve has failed",
                                        .default_value = "20000",
                                        .min = 1,
                                        .max = 1e9});

const Metric kPlaquette{
    .name = "physics.plaquette", .subsystem = "cpu", .least_gap = 1e-9, .help = "the mean of Re tr / 3"};
const Metric kPion{.name = "physics.pion",
                   .subsystem = "cpu",
                   .least_gap = 1e-9,
                   .help = "the pion correlator at time t, from a point source at the origin",
                   .stand_in = kOnGpu};

std::optional<Workload> pion_workload(const Arguments& arguments, const Resources& resources) {
  const auto op = arguments.find(kPionOperator);
  if (!op) return std::nullopt;
  Workload workload = workload_of(operator_named(*op), arguments, resources);
  workload.precision = Precision::double_;
  workload.action.mass = arguments.get(kMass);
  workload.action.m5 = arguments.get(kM5);
  workload.action.u0 = arguments.get(kU0);
  if (workload.action.op != Operator::wilson && workload.action.mass <= 0)
    throw InputError("mass: {} needs one above 0, not {}", *op, workload.action.mass);
  return workload;
}

void check(const Arguments& arguments, const Resources& resources) {
  if (const auto workload = pion_workload(arguments, resources))
    check_workload(*workload, resources);
  else
    verify_gauge_file(arguments.get(kFile));
}

Verification verify_operator(Backend& backend) {
  const Problem& problem = backend.problem();
  const SpinorField source = seeded_spinor_field(problem.action, problem.gauge.lattice, 1);
  backend.fill(Field::source, source);
  return verification_of(find_wrong_operator(backend, source, 128), problem.ranks);
}

// A light quark may be beyond the solver without the machine being at fault.
Verification verify(Backend& backend, const PionCorrelator& pion) {
  Verification verification = verify_operator(backend);
  if (!verification.ok()) return verification;
  if (!(pion.drift <= 1e-4))
    return Verification::wrong_answer(fmt::format("a true residual is {:.1e} away from the solver's", pion.drift));
  if (!(pion.residual <= 1e-10))
    return {Outcome::not_run,
            fmt::format("a solve stopped at a residual of {:.1e}; raise the mass or max-iterations", pion.residual)};
  return Verification::passed();
}

std::vector<Figure> pion_figures(const Workload& workload, const Context& context, Gpu* gpu) {
  const Action& action = workload.action;
  context.progress(fmt::format("{} pion correlator", name_of(action.op)));
  const auto backend = make_backend(workload, Work::iteration, context.ranks(), gpu);
  const PionCorrelator pion = pion_correlator(*backend, static_cast<int>(context.get(kMostIterations)));

  Figure figure{.metric = kPion.name,
                .parameters = {{"gauge", backend->problem().gauge.fingerprint},
                               {"operator", std::string(name_of(action.op))},
                               {"mass", format_number(action.mass)}},
                .provenance = provenance_of(*backend),
                .verification = verify(*backend, pion)};
  figure.provenance["true_residual"] = format_number(pion.residual);
  if (action.op == Operator::dwf)
    figure.parameters.insert({{"ls", std::to_string(action.ls)}, {"m5", format_number(action.m5)}});
  if (action.staggered()) figure.parameters["u0"] = format_number(action.u0);
  if (gpu) add_gpus(figure, gpu->info(), context.ranks());
  std::vector<Figure> figures;
  for (std::size_t t = 0; t < pion.values.size(); ++t) {
    figure.parameters["t"] = std::to_string(t);
    figure.samples = single_sample(pion.values[t]);
    figures.push_back(figure);
  }
  return figures;
}

// A lattice that needs several ranks may not fit on one GPU, so each is first tried alone on a small one.
void record_on_gpus(const std::optional<Workload>& workload, const Context& context, const GpuTeam& team) {
  const std::vector<Figure> blanks{{.metric = workload ? kPion.name : kPlaquette.name}};
  if (workload && context.ranks().size() == 1) {
    team.each_alone(blanks, [&](Gpu& gpu) { return pion_figures(*workload, context, &gpu); });
    return;
  }
  const bool sound = team.each_alone(blanks, [&](Gpu& gpu) {
    const Workload small = gpu_workload({.op = Operator::wilson}, {4, 4, 4, 4});
    std::vector<Figure> failure = blanks;
    failure.front().verification = verify_operator(*make_backend(small, Work::iteration, {}, &gpu));
    return failure.front().verification.ok() ? std::vector<Figure>() : failure;
  });
  if (workload)
    team.together(sound, blanks, [&](Gpu& gpu) { context.record_all(pion_figures(*workload, context, &gpu)); });
}

// The plaquette is always the CPU's work.
void record_physics(const Context& context, const GpuTeam* team) {
  const GaugeField gauge = open_gauge_file(context.get(kFile), FileLinks::as_stored);
  context.record({.metric = kPlaquette.name,
                  .parameters = {{"gauge", gauge.fingerprint}},
                  .provenance = {{"lattice", format_extents(gauge.lattice)}},
                  .samples = single_sample(plaquette(gauge, context.ranks())),
                  .verification = Verification::passed()});
  const auto workload = pion_workload(context.arguments(), context.resources());
  if (team)
    record_on_gpus(workload, context, *team);
  else if (workload)
    context.record_all(pion_figures(*workload, context, nullptr));
}

void run(Context& context) {
  on_device(context, [&](const GpuTeam* team) { record_physics(context, team); });
}

}  // namespace

Benchmark physics_benchmark() {
  return {.name = "physics",
          .help = "the plaquette and pion correlator of a gauge file, in double precision",
          .parameters = {kFile, kPionOperator, kMass, kPionLs, kM5, kU0, kMostIterations, kDevice, kDirectHalos,
                         kIfPresent, kGrid, kInstructionSet, kThreads},
          .metrics = {kPlaquette, kPion, kGpuCount},
          .placement = lattice_placement,
          .check = check,
          .memory =
              [](const Arguments& arguments, const Resources& resources) {
                const auto workload = pion_workload(arguments, resources);
                return workload ? memory_for(*workload, Work::iteration, resources) : 0;
              },
          .owes =
              [](const Arguments& arguments) {
                return arguments.find(kPionOperator) ? std::vector{kPlaquette.name, kPion.name}
                                                     : std::vector{kPlaquette.name};
              },
          .run = run};
}

}  // namespace shakedown
