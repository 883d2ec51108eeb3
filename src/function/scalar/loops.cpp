#include "function/scalar/loops.h"

namespace sluice {

Vector KernelArgs::result() const {
  size_t rows = 1;
  for (const Vector* const arg : args) rows = std::max(rows, arg->size());
  Vector values = std::move(*spare);
  values.reset(expr.type, rows);
  return values;
}

Vector KernelArgs::strict_result() const {
  Vector values = result();
  for (const Vector* const arg : args) {
    if (arg->states().empty()) continue;
    const std::span<State> states = values.writable_states();
    scalar::combine(
        states, [](State a, State b) { return std::max(a, b); }, scalar::Reader<State>(values),
        scalar::Reader<State>(*arg));
  }
  return values;
}

bool scalar::fits_doubles(const Vector& integers) {
  const auto shifted = [](i64 x) { return static_cast<u64>(x) + (u64{1} << 52); };
  return union_of(integers.size(), shifted, integers.values<i64>().data()) >> 53 == 0;
}

Vector scalar::divide_down(const KernelArgs& in, i64 divisor) {
  if (divisor >> 52 != 0 || !fits_doubles(in[0]))
    return map_rows<i64>(in, [divisor](i64 x) { return floor_div(x, divisor); });
  return map<i64>(in, [by = static_cast<double>(divisor)](i64 x) {
    return static_cast<i64>(std::floor(static_cast<double>(x) / by));
  });
}

}  // namespace sluice
