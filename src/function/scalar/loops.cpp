#include "function/scalar/loops.h"

namespace sluice::scalar {

void inherit_states(Vector& result, const Vector& argument) {
  const std::span<const State> from = argument.states();
  if (from.empty()) return;
  const std::span<State> states = result.writable_states();
  if (from.size() == 1) {
    for (State& state : states) state = std::max(state, from[0]);
  } else {
    std::ranges::transform(states, from, states.begin(),
                           [](State a, State b) { return std::max(a, b); });
  }
}

Vector strict_result(Type type, const Vector& a, const Vector& b) {
  Vector result(type, std::max(a.size(), b.size()));
  inherit_states(result, a);
  inherit_states(result, b);
  return result;
}

}  // namespace sluice::scalar
