#pragma once

#include <cstdint>
#include <filesystem>

#include "benchmarks/parameter.hpp"

// The parameters of `bench filesystem`, but for the choice of workload.
namespace shakedown::storage {

inline const PathParameter kPath({.name = "path", .help = "a directory on the filesystem to test", .required = true});
inline const BytesParameter kSize(
    {.name = "size",
     .help = "each rank's data (default: 256 MiB, or less to stay within 10% of the free space)",
     .min = 4096});
inline const BytesParameter kBlock({.name = "block",
                                    .help = "each read or write (default: 4 MiB; interleaved 47008 B, random 4 KiB)",
                                    .min = 512,
                                    .max = 1 << 30});
inline const IntegerParameter kFiles(
    {.name = "files",
     .help = "files over all ranks, in the metadata workloads (default: 10,000 a "
             "rank; shared-directory 200,000; or fewer to stay within 10% of the inodes)",
     .min = 1,
     .max = 1e11});
inline const IntegerParameter kRanksPerNode({.name = "ranks-per-node",
                                             .help = "how many a plan starts (default: 1, or 2 where two are needed)",
                                             .min = 1,
                                             .max = 4096});
inline constexpr Seconds kUsualStonewall(300);
inline const DurationParameter kStonewall(
    {.name = "stonewall",
     .help = "when writing or creating stops and slow ranks catch up (default: 5 min; interleaved and random: seconds)",
     .min = 1e-3,
     .max = 86400});
inline const FlagParameter kDirect({.name = "direct", .help = "write and read with direct I/O"});
inline const ChoiceParameter kApi(
    {.name = "api", .help = "how a shared file is reached", .default_value = "posix", .choices = {"posix", "mpiio"}});
inline const IntegerParameter kStripeCount(
    {.name = "stripe-count", .help = "Lustre targets for each file, or -1 for all", .min = -1, .max = 2000});
inline const BytesParameter kStripeSize(
    {.name = "stripe-size", .help = "Lustre stripe, a multiple of 64 KiB", .min = 65536, .max = 0xFFFF0000});
inline const TextParameter kType({.name = "type", .help = "the type that the mount must have: lustre, nfs4, gpfs..."});
inline const TextParameter kOptions({.name = "options", .help = "options that the mount must have: \"flock,rw\""});
inline const FlagParameter kShared({.name = "shared", .help = "all nodes of the job must see the same files there"});
inline const DurationParameter kMaxWait(
    {.name = "max-wait",
     .help =
         "the longest that a call may stall under stress, or a closed file or freed lock take to reach another node",
     .default_value = "30",
     .min = 1e-3,
     .max = 86400});
inline const DurationParameter kPatience({.name = "patience",
                                          .help = "how long a call may go unanswered before the mount counts as hung",
                                          .default_value = "120",
                                          .min = 0.1,
                                          .max = 86400});

inline bool uses_mpi_io(const Arguments& arguments) { return arguments.get(kApi) == "mpiio"; }

}  // namespace shakedown::storage
