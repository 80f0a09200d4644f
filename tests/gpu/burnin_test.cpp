#include <type_traits>

#include "platform/gpu/cublas.hpp"
#include "tests/gpu/node.hpp"

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#endif

namespace shakedown {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kBurnin = "burnin --sites-per-gpu 2x2x2x2 --memory 1MiB --threads 1";
const std::string kChecks = "burnin.gpu_checks";

#ifdef CUBLAS_VERSION
// As the C calling convention sees a type.
template <class T>
using Passed = std::conditional_t<std::is_pointer_v<T>, void*, std::conditional_t<std::is_enum_v<T>, int, T>>;

template <class Result, class... Arguments>
auto passed(Result (*)(Arguments...)) -> Passed<Result> (*)(Passed<Arguments>...);

template <class Ours, class Theirs>
constexpr bool kAlike =
    std::is_same_v<decltype(passed(std::declval<Ours*>())), decltype(passed(std::declval<Theirs*>()))>;

TEST(Cublas, IsDeclaredAsTheToolkitDeclaresIt) {
  using Gemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                              const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                              cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
  // It is overloaded, and the cast compiles only if one has this type.
  EXPECT_TRUE((kAlike<cublas::GemmEx, std::remove_pointer_t<decltype(static_cast<Gemm*>(cublasGemmEx))>>));
  EXPECT_TRUE((kAlike<cublas::Create, decltype(cublasCreate_v2)>));
  EXPECT_TRUE((kAlike<cublas::Destroy, decltype(cublasDestroy_v2)>));
  EXPECT_TRUE((kAlike<cublas::SetStream, decltype(cublasSetStream_v2)>));
  EXPECT_THAT(
      (std::vector<int>{CUBLAS_OP_N, CUBLAS_OP_T, CUDA_R_32F, CUDA_R_16F, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT}),
      ElementsAre(cublas::kPlain, cublas::kTransposed, cublas::kFloat, cublas::kHalf, cublas::kComputeFloat,
                  cublas::kAnyAlgorithm));
}
#else
TEST(Cublas, IsDeclaredAsTheToolkitDeclaresIt) { GTEST_SKIP() << "there is no cublas_v2.h"; }
#endif

TEST_F(GpuNode, BurnInLoadsAndWatchesEveryGpuBesideTheCores) {
  const BenchResult result = bench(kBurnin);
  EXPECT_EQ(result.status, 0) << result.error;
  EXPECT_THAT(result.outcomes(kChecks), ElementsAre(kFirst + " ok", kSecond + " ok"));
  for (const std::string kind : {"hop", "product", "solve", "memory"})
    EXPECT_GT(result.at("burnin." + kind + "_rate", kSecond).value, 0) << kind;
  EXPECT_GT(result.at("burnin.hop_rate", "").value, 0);
  EXPECT_EQ(result.at("burnin.celsius", kSecond).value, 61);
  EXPECT_EQ(result.at("burnin.watts", kSecond).value, 250);
  EXPECT_EQ(result.at("gpu.pcie_generation", kSecond).value, 5);
}

TEST_F(GpuNode, BurnInNamesTheGpuThatIsWrongOrDead) {
  for (const auto& [fault, outcome] : {std::pair{"idle", "wrong_answer"}, {"error", "error"}, {"hang", "timeout"}}) {
    environment["EMULATED_GPU_FAULT"] = std::string("0:") + fault;
    const BenchResult result = bench(kBurnin);
    EXPECT_EQ(result.status, 1) << fault;
    EXPECT_THAT(result.outcomes(kChecks), ElementsAre(kFirst + " " + outcome, kSecond + " ok")) << fault;
    EXPECT_THAT(result.outcomes("burnin.checks"), ElementsAre("node ok")) << fault;
  }
}

TEST_F(GpuNode, BurnInOutvotesAnInexactGpuAndFindsAStuckBit) {
  install(3, 3);
  environment["EMULATED_GPU_FAULT"] = "0:inexact";
  const BenchResult result = bench(kBurnin);
  EXPECT_THAT(result.outcomes(kChecks), ElementsAre(kFirst + " wrong_answer", kSecond + " ok", HasSubstr("ok")));
  EXPECT_THAT(result.at(kChecks, kFirst).detail, HasSubstr("another result than on 2 others"));

  // Of the first pass's word and its complement, one has a 0 there.
  install(1, 1);
  environment["EMULATED_GPU_FAULT"] = "0:stuck";
  EXPECT_THAT(bench("burnin --sites-per-gpu 2x2x2x2 --memory 2MiB --threads 1").at(kChecks, kFirst).detail,
              AllOf(HasSubstr("memory-test word"), HasSubstr("bits 0x0000000000000010")));
}

TEST_F(GpuNode, BurnInCatchesOneWrongEntryOfAProductOnTheOnlyGpu) {
  install(1, 1);
  environment["STAND_IN_CUBLAS_FAULT"] = "always";
  EXPECT_THAT(bench(kBurnin + " --seed 7").at(kChecks, kFirst).detail,
              AllOf(HasSubstr(kFirstUuid), HasSubstr("row 3 of the matrix product"), HasSubstr("seed 7")));
  environment["STAND_IN_CUBLAS_FAULT"] = "once";
  const BenchResult result = bench(kBurnin);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.at(kChecks, kFirst).detail, HasSubstr("bits 0x"));
}

TEST_F(GpuNode, BurnInNeverPassesWithoutAnExpectedGpuOrCublas) {
  install(2, 1);
  EXPECT_THAT(bench(kBurnin).outcomes(kChecks), ElementsAre(kSecond + " error", kFirst + " ok"));
  EXPECT_EQ(bench(kBurnin + " --gpus 0").status, 0);
  install(0, 0);
  EXPECT_EQ(bench(kBurnin + " --gpus 4").at(kChecks, "").detail, "4 GPUs are expected, but 0 can be used");

  install(1, 1);
  for (const char* name : {"lib/libcublas.so.12", "lib/libcublas.so.13"}) folder.write(name, "");
  environment["LD_LIBRARY_PATH"] = (folder.path() / "lib").string() + ":" + STAND_IN_NVML_FOLDER;
  const BenchResult result = bench(kBurnin);
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.at(kChecks, kFirst).detail, HasSubstr("LD_LIBRARY_PATH"));
}

TEST_F(GpuNode, BurnInReportsAnXidOnceAndStopsForACriticalGpu) {
  install(1, 1);
  environment["STAND_IN_NVML_FAULT"] = "xid";
  EXPECT_THAT(bench(kBurnin).outcomes("gpu.xid_events"), ElementsAre(kFirst + " error"));
  environment["STAND_IN_NVML_FAULT"] = "critical";
  const BenchResult result = bench(kBurnin + " --seconds 1h --cycle 0.5");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.at("burnin.heat", kFirst).detail, HasSubstr("read 92 C, where 92 C is critical"));
}

}  // namespace
}  // namespace shakedown
