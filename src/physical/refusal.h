#pragma once

#include <string>

#include "function/expr.h"
#include "function/guard.h"

namespace sluice::physical {

using shader::Guard;

[[nodiscard]] std::string_view name_of(Guard guard);

// Thrown for a program that a device cannot run. The device stays usable.
struct Refusal {
  Guard guard;
  std::string reason;  // Where there is a culprit, what follows it in a sentence.
  ExprPtr culprit;     // Over the scanned table's columns.

  [[nodiscard]] std::string describe(const Schema& columns) const;
};

// For a value that is neither a code nor 64 bits: text, or a number too wide.
[[nodiscard]] Refusal without_codes(Type type);

}  // namespace sluice::physical
