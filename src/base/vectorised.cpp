#include "base/vectorised.h"

namespace sluice {
namespace {

VectorUnit best_vector_unit() noexcept {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("fma"))
    return VectorUnit::Baseline;
  // Every processor with these two has the other parts that the loops use.
  const bool is_wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  return is_wide ? VectorUnit::Avx512 : VectorUnit::Avx2;
#else
  return VectorUnit::Baseline;
#endif
}

}  // namespace

VectorUnit vector_unit = best_vector_unit();

}  // namespace sluice
