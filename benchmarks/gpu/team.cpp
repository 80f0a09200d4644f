#include "benchmarks/gpu/team.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "platform/input_error.hpp"
#include "platform/threads.hpp"

namespace shakedown {
namespace {

Figure node_figure(Figure blank, Verification verification) {
  blank.parameters["device"] = "gpu";
  blank.verification = std::move(verification);
  blank.peers.emplace();
  return blank;
}

Communicator ranks_that_see(const std::vector<GpuInfo>& gpus, const Communicator& node) {
  std::string uuids;
  for (const GpuInfo& gpu : gpus) uuids += gpu.uuid;
  const std::vector<std::string> views = node.all_gather(uuids);
  return node.split(static_cast<int>(std::ranges::find(views, uuids) - views.begin()));
}

}  // namespace

Placement rank_per_gpu(const Arguments& /*arguments*/, const Topology& topology) {
  const int ranks = std::max(1, static_cast<int>(visible_gpus().gpus.size()));
  return {ranks, std::max(1, static_cast<int>(topology.cores().size()) / ranks)};
}

std::string part_of(const GpuInfo& gpu) { return "gpu " + gpu.pci; }

Figure of_gpu(Figure figure, const GpuInfo& gpu) {
  if (figure.part.empty()) figure.part = part_of(gpu);
  figure.provenance.insert({{"uuid", gpu.uuid}, {"gpu", gpu.name}, {"ecc", gpu.ecc ? "on" : "off"}});
  if (std::string& detail = figure.verification.detail; !detail.empty())
    detail = figure.provenance.at("uuid") + ": " + detail;
  return node_figure(figure, figure.verification);
}

Verification attempt(const std::function<void()>& work) try {
  work();
  return Verification::passed();
} catch (const GpuHang& hang) {
  return {Outcome::timeout, hang.what()};
} catch (const GpuError& error) {
  return Verification::error(error.what());
} catch (const InputError& error) {
  return {Outcome::not_run, error.what()};
}

std::vector<Figure> unreachable(const VisibleGpus& visible, const std::vector<BusGpu>& bus) {
  const Outcome outcome = visible.built_with_cuda ? Outcome::error : Outcome::not_run;
  const std::string why = visible.why_none.empty() ? "CUDA does not list it" : visible.why_none;
  if (const char* variable = std::getenv("CUDA_VISIBLE_DEVICES")) {
    const std::size_t expected = gpus_left_visible(variable, bus.size());
    if (visible.gpus.size() >= expected) return {};
    return {node_figure(
        {}, {outcome, fmt::format("CUDA_VISIBLE_DEVICES leaves {} of the GPUs on the PCI bus, but only "
                                  "{} can be used{}",
                                  expected, visible.gpus.size(), visible.why_none.empty() ? "" : ": " + why)})};
  }
  std::vector<Figure> figures;
  for (const BusGpu& gpu : bus)
    if (std::ranges::find(visible.gpus, gpu.pci, &GpuInfo::pci) == visible.gpus.end())
      figures.push_back(
          node_figure({.part = part_of({.pci = gpu.pci})}, {outcome, "it is on the PCI bus, but " + why}));
  return figures;
}

GpuTeam::GpuTeam(const Context& context) : context_(context), bus_(gpus_on_bus(context.topology())) {
  const VisibleGpus visible = visible_gpus();
  const Communicator node = context.ranks().same_node();
  const Communicator sharers = ranks_that_see(visible.gpus, node);
  for (std::size_t index = sharers.rank(); index < visible.gpus.size(); index += sharers.size())
    own_.push_back(visible.gpus[index]);
  neighbours_ = node.split(own_.empty() ? 0 : 1 + nearest_cores(own_.front()).front().cpu);

  std::vector<Figure> absent = unreachable(visible, bus_);
  std::vector<Figure> figures;
  if (absent.empty() && own_.empty()) {
    const std::string none = "there is no GPU" + (visible.why_none.empty() ? "" : ": " + visible.why_none);
    if (!visible.gpus.empty())
      absent = {node_figure({}, {Outcome::not_run, "there are more ranks than GPUs; start one rank for each"})};
    else if (context.get(kIfPresent))
      figures = {{.metric = kGpuCount.name, .verification = {Outcome::not_applicable, none}}};
    else
      absent = {node_figure({}, {Outcome::not_run, none})};
  }
  std::vector<Metric> owed = owed_metrics(context.benchmark(), context.arguments());
  if (!own_.empty()) owed.resize(1);
  for (const Figure& figure : absent)
    for (const Metric& metric : owed) figures.emplace_back(figure).metric = metric.name;
  context.record_all(figures);
  empty_ = context.ranks().all(own_.empty());
  one_each_ = context.ranks().all(own_.size() == 1 && absent.empty());
}

std::vector<Core> GpuTeam::nearest_cores(const GpuInfo& gpu) const {
  const auto found = std::ranges::find(bus_, gpu.pci, &BusGpu::pci);
  return found == bus_.end() || found->cores.empty() ? context_.topology().cores() : found->cores;
}

std::vector<Core> GpuTeam::move_near(const GpuInfo& gpu) const {
  std::vector<Core> cores = share_of_cores(nearest_cores(gpu), neighbours_.rank(), neighbours_.size());
  cores.resize(std::min(cores.size(), context_.cores().size()));
  pin_threads(context_.topology(), cores);
  return cores;
}

bool GpuTeam::each_alone(const std::vector<Figure>& blanks,
                         const std::function<std::vector<Figure>(Gpu&)>& work) const {
  bool sound = true;
  const auto turns = static_cast<std::size_t>(context_.ranks().max(static_cast<double>(own_.size())));
  for (std::size_t turn = 0; turn < turns; ++turn) {
    std::vector<Figure> figures;
    if (turn < own_.size()) {
      const Verification ending = attempt([&] {
        const std::vector<Core> cores = move_near(own_[turn]);
        Gpu gpu(own_[turn]);
        figures = work(gpu);
        for (Figure& figure : figures)
          figure.provenance.insert(
              {{"first_cpu", std::to_string(cores.front().cpu)}, {"threads", std::to_string(cores.size())}});
      });
      if (!ending.ok())
        for (const Figure& blank : blanks) figures.push_back(node_figure(blank, ending));
    }
    for (Figure& figure : figures) {
      figure = of_gpu(figure, own_[turn]);
      sound = sound && figure.verification.ok();
    }
    context_.record_all(figures);
  }
  return context_.ranks().all(sound);
}

bool GpuTeam::together(bool sound, const std::vector<Figure>& blanks, const std::function<void(Gpu&)>& work) const {
  if (!sound || !one_each_) {
    const char* why = sound ? "it needs all of the GPUs, and a rank for each" : "a GPU of the job did not pass alone";
    std::vector<Figure> figures = blanks;
    for (Figure& figure : figures) figure = node_figure(figure, {Outcome::not_run, why});
    // A rank without a GPU has already said so.
    context_.record_all(own_.empty() ? std::vector<Figure>() : figures);
    return false;
  }
  const GpuInfo& info = own_.front();
  try {
    move_near(info);
    Gpu gpu(info);
    work(gpu);
  } catch (const GpuError& error) {
    throw GpuError(fmt::format("{} ({}): {}", part_of(info), info.uuid, error.what()));
  }
  return true;
}

}  // namespace shakedown
