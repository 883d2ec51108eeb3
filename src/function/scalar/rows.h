// Loops for functions whose formula is too costly, or too risky, to run on a row that is not Valid.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/buffer.h"
#include "function/scalar/family.h"

namespace sluice::scalar {

using Text = std::string_view;
// A result while it is written. It counts against the memory limit.
using Draft = std::basic_string<char, std::char_traits<char>, CountedAllocator<char>>;

// The longest text that a number among a function's arguments may ask for.
inline constexpr i64 kLongestMadeText = i64{1} << 30;

template <typename... In, typename Body>
auto with_readers(const KernelArgs& in, Body body) {
  return [&]<size_t... kAt>(std::index_sequence<kAt...>) {
    return body(Reader<In>(in[kAt])...);
  }(std::index_sequence_for<In...>{});
}

// Writes `formula(arguments...)`, which gives an optional: nothing is a failure.
template <typename... In, typename Formula>
void fill_valid(Vector& result, const KernelArgs& in, Formula formula) {
  with_readers<In...>(in, [&](auto... arg) {
    using Out = decltype(formula(arg[0]...))::value_type;
    const std::span<Out> out = result.values<Out>();
    for (size_t row = 0; row < out.size(); ++row) {
      out[row] = {};
      if (!result.valid(row)) continue;
      if (const std::optional<Out> value = formula(arg[row]...)) {
        out[row] = *value;
      } else {
        result.set_state(row, State::Error);
      }
    }
  });
}

// The kernel of a Strict function. A text that it gives is part of its first argument.
template <typename... In, typename Formula>
Vector map_valid(const KernelArgs& in, Formula formula) {
  Vector result = in.strict_result();
  fill_valid<In...>(result, in, [&](In... arg) { return std::optional(formula(arg...)); });
  if (result.type().is_bytes()) result.keep_alive(in[0]);
  return result;
}

// The same for new text. `write(draft, arguments...)` appends it, and may return false to fail.
template <typename... In, typename Write>
Vector write_valid(const KernelArgs& in, Write write) {
  Vector result = in.strict_result();
  Draft draft;
  fill_valid<In...>(result, in, [&](In... arg) -> std::optional<Text> {
    draft.clear();
    if constexpr (std::is_void_v<decltype(write(draft, arg...))>) {
      write(draft, arg...);
    } else if (!write(draft, arg...)) {
      return std::nullopt;
    }
    return result.store(draft);
  });
  return result;
}

inline constexpr TypeId kText = TypeId::Text;
inline constexpr TypeId kInteger = TypeId::Integer;
inline constexpr TypeId kBigInt = TypeId::BigInt;
inline constexpr TypeId kDouble = TypeId::Double;

// Completes a function with fixed types. It never fails, unless it has a message for that.
constexpr ScalarFunction strict(std::array<TypeId, 3> takes, TypeId returns,
                                ScalarFunction function) {
  function.takes = takes;
  function.returns = returns;
  function.nulls = Nulls::Strict;
  if (function.failure == nullptr) function.fails = never;
  return function;
}

}  // namespace sluice::scalar
