#include <algorithm>

#include "function/loops.h"
#include "function/operators.h"

namespace sluice::operators {
namespace {

template <typename T>
bool sql_equal(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return a == b || (std::isnan(a) && std::isnan(b));
  } else {
    return a == b;
  }
}

// The order is total, so these two and their negations make all six comparisons.
Vector equal(const Vector& a, const Vector& b, bool negated) {
  return with_storage(a.type().storage(), [&]<typename T>(T) {
    return zip<T>(TypeId::Boolean, a, b, [=](T x, T y) { return i64{sql_equal(x, y) != negated}; });
  });
}

Vector less(const Vector& left, const Vector& right, bool negated) {
  return with_storage(left.type().storage(), [&]<typename T>(T) {
    return zip<T>(TypeId::Boolean, left, right,
                  [=](T x, T y) { return i64{sql_less(x, y) != negated}; });
  });
}

}  // namespace

Vector compare(Op op, const Vector& a, const Vector& b) {
  switch (op) {
    case Op::Equal: return equal(a, b, false);
    case Op::NotEqual: return equal(a, b, true);
    case Op::Less: return less(a, b, false);
    case Op::GreaterEqual: return less(a, b, true);
    case Op::Greater: return less(b, a, false);
    default: return less(b, a, true);
  }
}

Vector not_distinct(const Vector& a, const Vector& b) {
  Vector result = equal(a, b, false);
  const std::span<i64> same = result.values<i64>();
  for (size_t row = 0; row < result.states().size(); ++row) {
    if (result.state(row) != State::Null) continue;
    same[row] = i64{state_at(a, row) == state_at(b, row)};
    result.set_state(row, State::Valid);
  }
  return result;
}

Vector in_list(const Vector& values, const Vector& list) {
  return with_storage(values.type().storage(), [&]<typename T>(T) {
    return map<T>(TypeId::Boolean, values, [sorted = list.values<T>()](T x) {
      return i64{std::ranges::binary_search(sorted, x, [](T a, T b) { return sql_less(a, b); })};
    });
  });
}

}  // namespace sluice::operators
