// The fitness workload. Every Trial begins with the checks, so this adds only one synced page, and the figures.

#include "benchmarks/filesystem/part.hpp"
#include "benchmarks/filesystem/workload.hpp"

namespace shakedown::storage {
namespace {

Metric share_metric(const std::string& name, const std::string& help) {
  return filesystem_metric(name, "", Better::neither, 0, help);
}

const Metric kSpace = share_metric("space_used", "the share of the space that is in use, as df gives it");
const Metric kInodes = share_metric("inodes_used", "the share of the inodes that is in use");
const Metric kQuota = share_metric("quota_used", "the greatest share of a quota of this user or group that is in use");

void run(Trial& trial) {
  // A filesystem too full to spare a page has still shown that it is writable, by its scratch directory.
  if (trial.budget().bytes >= File::kAlignment && trial.budget().inodes > 0) {
    const Part page{trial.stamp(trial.member(), 1), File::kAlignment, File::kAlignment};
    Laps laps;
    write_file(trial, page, laps);
    verify_file(trial, page, false);
  }
  const auto& [mount, room] = trial.fitness();
  const auto note = [&, facts = Facts{{"mount_point", mount.point}, {"quota", room.quota ? "known" : "unknown"}}](
                        const Metric& metric, double share) {
    trial.note({.metric = metric.name, .provenance = facts, .samples = single_sample(share)});
  };
  note(kSpace, room.filesystem.bytes.share());
  note(kInodes, room.filesystem.inodes.share());
  if (room.quota) note(kQuota, std::max(room.quota->bytes.share(), room.quota->inodes.share()));
}

}  // namespace

Workload fitness_workload() {
  return {
      .name = "fitness", .owed = {kSpace, kInodes}, .others = {kQuota}, .block_bytes = File::kAlignment, .run = run};
}

}  // namespace shakedown::storage
