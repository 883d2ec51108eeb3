// Expressions in kernels. A BOOLEAN is a bool, a float is an f64, and every other value is a
// signed w64. Each operator is computed for every row, beside flags for NULL and Error.
#pragma once

#include <span>
#include <string>

#include "function/bounds.h"
#include "gpu/kernels/kernel_writer.h"

namespace sluice::gpu {

struct Value {
  Type type;
  std::string value;
  std::string null = "false";  // May also hold for an Error, which comes first.
  std::string error = "false";
  ValueBounds bounds;

  [[nodiscard]] std::string is_null() const { return both(null, negated(error)); }
  [[nodiscard]] std::string is_valid() const { return negated(either(null, error)); }
  [[nodiscard]] std::string is_true() const { return both(value, is_valid()); }
  // A w64 that sorts as the value does.
  [[nodiscard]] std::string ordinal() const;
};

// What an operator computes from Valid arguments.
struct Formula {
  std::string value;
  std::string fails = "false";
  std::string null = "false";
};

[[nodiscard]] std::string_view kernel_type(Type type);
// Refuses a type or range that a kernel cannot hold.
void require_kernel_value(Type type, const ValueBounds& bounds);
[[nodiscard]] std::string real_parameter(KernelWriter& out, double value);
// Refuses a power of ten that a w64 cannot hold.
[[nodiscard]] std::string unit_parameter(KernelWriter& out, int digits);
// Writes a binary search. Returns the index of the last entry not above `code`, or 0.
[[nodiscard]] std::string write_search(KernelWriter& out, const ConstantTable& table,
                                       const std::string& code);

// Any node but an Input.
[[nodiscard]] Value write_operator(KernelWriter& out, const Expr& expr,
                                   std::span<const Value> args);

// The caller checks an integer result against its type's range.
[[nodiscard]] Formula write_arithmetic(KernelWriter& out, const Expr& expr,
                                       std::span<const Value> args);
[[nodiscard]] Formula write_cast(KernelWriter& out, Type to, const Value& from);
[[nodiscard]] Formula write_date_part(KernelWriter& out, const Expr& expr, const Value& arg);
[[nodiscard]] Formula write_add_months(KernelWriter& out, const Value& time, const Value& months);
[[nodiscard]] Formula write_zone_shift(KernelWriter& out, const Vector& shifts, const Value& time);

}  // namespace sluice::gpu
