// Three-valued logic, and the operators that pick one of their arguments.
#include <algorithm>

#include "function/loops.h"
#include "function/operators.h"

namespace sluice::operators {
namespace {

// Each row is `second`'s where `use_second` is 1, and `first`'s where it is 0.
Vector pick(std::span<const i64> use_second, const Vector& first, const Vector& second) {
  Vector result(first.type(), use_second.size());
  with_storage(first.type().storage(), [&]<typename T>(T) {
    fill_rows(result, [use_second, a = Reader<T>(first), b = Reader<T>(second)](size_t row) {
      return use_second[row] != 0 ? b[row] : a[row];
    });
  });
  if (!first.states().empty() || !second.states().empty()) {
    const std::span<State> states = result.writable_states();
    for (size_t row = 0; row < states.size(); ++row) {
      states[row] = state_at(use_second[row] != 0 ? second : first, row);
    }
  }
  result.keep_alive(first);
  result.keep_alive(second);
  return result;
}

template <typename Test>
Vector rows_where(size_t rows, Test test) {
  Vector result(TypeId::Boolean, rows);
  fill_rows(result, [&](size_t row) { return i64{test(row)}; });
  return result;
}

void inherit_errors(Vector& result, const Vector& argument) {
  if (std::ranges::find(argument.states(), State::Error) == argument.states().end()) return;
  for (size_t row = 0; row < result.size(); ++row) {
    if (state_at(argument, row) == State::Error) result.set_state(row, State::Error);
  }
}

}  // namespace

Vector is_null(const Vector& values) {
  Vector result = rows_where(values.size(), [&](size_t row) { return !values.valid(row); });
  inherit_errors(result, values);
  return result;
}

Vector may_hold(const Vector& truths) {
  Vector result(TypeId::Boolean, truths.size());
  const auto values = truths.values<i64>();
  const auto out = result.values<i64>();
  for (size_t row = 0; row < out.size(); ++row)
    out[row] = truths.valid(row) ? values[row] : i64{truths.state(row) == State::Error};
  return result;
}

Vector logical_not(const Vector& values) {
  return map<i64>(TypeId::Boolean, values, [](i64 x) { return i64{x == 0}; });
}

Vector connect(Op op, const Vector& a, const Vector& b) {
  Vector result = op == Op::And ? zip<i64>(TypeId::Boolean, a, b, std::bit_and{})
                                : zip<i64>(TypeId::Boolean, a, b, std::bit_or{});
  if (result.states().empty()) return result;
  const i64 deciding = op == Op::And ? 0 : 1;
  const std::span<i64> values = result.values<i64>();
  const std::span<State> states = result.writable_states();
  for (const Vector* side : {&a, &b}) {
    const Reader<i64> truth(*side);
    for (size_t row = 0; row < states.size(); ++row) {
      const bool decides = truth[row] == deciding && state_at(*side, row) == State::Valid;
      values[row] = decides ? deciding : values[row];
      states[row] = decides ? State::Valid : states[row];
    }
  }
  return result;
}

Vector choose(const Vector& when, const Vector& then, const Vector& otherwise) {
  const Reader<i64> truth(when);
  const Vector taken = rows_where(
      std::max({when.size(), then.size(), otherwise.size()}),
      [&](size_t row) { return truth[row] != 0 && state_at(when, row) == State::Valid; });
  Vector result = pick(taken.values<i64>(), otherwise, then);
  inherit_errors(result, when);
  return result;
}

Vector coalesce(const Vector& a, const Vector& b) {
  const Vector missing = rows_where(std::max(a.size(), b.size()),
                                    [&](size_t row) { return state_at(a, row) == State::Null; });
  return pick(missing.values<i64>(), a, b);
}

Vector extreme(Op op, const Vector& a, const Vector& b) {
  Vector beaten = compare(op == Op::Least ? Op::Greater : Op::Less, a, b);
  const std::span<i64> use_b = beaten.values<i64>();
  for (size_t row = 0; row < beaten.states().size(); ++row) {
    if (beaten.valid(row)) continue;
    use_b[row] = i64{state_at(a, row) == State::Null || state_at(b, row) == State::Error};
  }
  return pick(use_b, a, b);
}

}  // namespace sluice::operators
