#include "acceptance/judgement.hpp"

namespace shakedown {

std::string_view to_string(Verdict verdict) {
  if (verdict == Verdict::pass) return "pass";
  return verdict == Verdict::fail ? "fail" : "incomplete";
}

int exit_status(Verdict verdict) {
  if (verdict == Verdict::pass) return 0;
  return verdict == Verdict::fail ? 1 : 3;
}

}  // namespace shakedown
