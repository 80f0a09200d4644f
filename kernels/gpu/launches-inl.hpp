// Every kernel that is launched. Included after a definition of launch(), inside its namespace.

#define SHAKEDOWN_LAUNCHES(T, Staggered)                                            \
  template void launch(Gpu&, const StepKernel<T, Staggered, false>&, const Shape&); \
  template void launch(Gpu&, const StepKernel<T, Staggered, true>&, const Shape&);  \
  template void launch(Gpu&, const PackKernel<T, Staggered>&, const Shape&);

SHAKEDOWN_LAUNCHES(float, false)
SHAKEDOWN_LAUNCHES(float, true)
SHAKEDOWN_LAUNCHES(double, false)
SHAKEDOWN_LAUNCHES(double, true)
template void launch(Gpu&, const SumKernel&, const Shape&);
template void launch(Gpu&, const RecordKernel&, const Shape&);
template void launch(Gpu&, const DigestKernel&, const Shape&);
template void launch(Gpu&, const RewriteKernel&, const Shape&);

#undef SHAKEDOWN_LAUNCHES
