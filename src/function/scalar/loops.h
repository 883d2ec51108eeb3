// The loops that operators share. They run over every row, Valid or not, so a formula must be
// harmless on any value. Failures are gathered without branching, and located only if one occurred.
#pragma once

#include <algorithm>
#include <type_traits>

#include "function/declaration.h"

namespace sluice::scalar {

template <typename T>
struct Checked {
  T value;
  u64 failed;  // 0 or 1. As a bool, GCC assembles the pair in memory and stalls on reading it.
};

// A type's range in its storage.
template <typename T>
struct Bounds {
  T low;
  T high;

  explicit Bounds(Interval range)
      : low(static_cast<T>(range.low)), high(static_cast<T>(range.high)) {}
  template <typename Result = T>
  [[nodiscard]] Checked<Result> check(T value, bool overflowed = false) const {
    return {static_cast<Result>(value), u64{overflowed} | u64{value < low} | u64{value > high}};
  }
};

// Calls `body(T{})` with the storage of a Narrow or Wide type.
template <typename Body>
Vector with_integer_storage(Type type, Body body) {
  return type.storage() == Storage::Wide ? body(i128{}) : body(i64{});
}

// The row of `values` that stands for `row`.
inline size_t own_row(const Vector& values, size_t row) { return values.size() == 1 ? 0 : row; }
inline State state_at(const Vector& values, size_t row) {
  return values.state(own_row(values, row));
}

// Worsens each row's state to the argument's.
void inherit_states(Vector& result, const Vector& argument);

template <typename T>
T value_of(T value) {
  return value;
}
template <typename T>
T value_of(Checked<T> checked) {
  return checked.value;
}

// Writes `at(row)`, which is a value or a Checked one, to every row. States are already in place.
template <typename At>
void fill_rows(Vector& result, At at) {
  using Out = decltype(value_of(at(0)));
  Out* const out = result.values<Out>().data();
  const size_t rows = result.size();
  if constexpr (std::is_same_v<Out, decltype(at(0))>) {
    for (size_t row = 0; row < rows; ++row) out[row] = at(row);
  } else {
    u64 any_failed = 0;
    for (size_t row = 0; row < rows; ++row) {
      const auto [value, failed] = at(row);
      out[row] = value;
      any_failed |= failed;
    }
    for (size_t row = 0; any_failed != 0 && row < rows; ++row) {
      if (result.valid(row) && at(row).failed != 0) result.set_state(row, State::Error);
    }
  }
}

template <typename In, typename Compute>
Vector map(Type type, const Vector& values, Compute formula) {
  Vector result(type, values.size());
  inherit_states(result, values);
  fill_rows(result,
            [formula, in = values.values<In>().data()](size_t row) { return formula(in[row]); });
  return result;
}

// Masking a constant's index to zero lets one loop serve every mix of columns and constants.
template <typename T>
class Reader {
 public:
  explicit Reader(const Vector& values)
      : values_(values.values<T>().data()), mask_(values.size() == 1 ? 0 : ~size_t{0}) {}
  T operator[](size_t row) const { return values_[row & mask_]; }

 private:
  const T* values_;
  size_t mask_;
};

// Unwritten rows that have the worse of their arguments' states.
[[nodiscard]] Vector strict_result(Type type, const Vector& a, const Vector& b);

template <typename A, typename B = A, typename Compute>
Vector zip(Type type, const Vector& a, const Vector& b, Compute formula) {
  Vector result = strict_result(type, a, b);
  fill_rows(result, [formula, left = Reader<A>(a), right = Reader<B>(b)](size_t row) {
    return formula(left[row], right[row]);
  });
  return result;
}

// The same two, for a kernel's own arguments and type.
template <typename In, typename Compute>
Vector map(const KernelArgs& in, Compute formula) {
  return map<In>(in.expr.type, in[0], formula);
}
template <typename A, typename B = A, typename Compute>
Vector zip(const KernelArgs& in, Compute formula) {
  return zip<A, B>(in.expr.type, in[0], in[1], formula);
}

}  // namespace sluice::scalar
