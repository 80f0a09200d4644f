#include "kernels/cpu/backend.hpp"
#include "platform/instruction_set.hpp"
#include "tests/kernels/problems.hpp"

namespace shakedown::qcd {

std::vector<std::string> devices() { return instruction_sets(); }

bool use_device(const std::string& name) {
  use_instruction_set(name);
  return true;
}

std::unique_ptr<Backend> backend_on_device(Problem problem) { return make_cpu_backend(std::move(problem)); }

}  // namespace shakedown::qcd
