// DuckDB's rules for the type in which two values meet.
#pragma once

#include <span>
#include <vector>

#include <functional>

#include "function/expr.h"

namespace sluice::binding {

// An argument such as `x -> x + 1`.
struct Lambda {
  size_t parameters = 1;
  std::function<ExprPtr(std::span<const ExprPtr> parameters)> bind;
};

struct Operand {
  ExprPtr expr;
  // An integer literal takes the other operand's integer type if it fits, and a string literal
  // takes any type. A folded constant, such as `1 + 1`, does not adapt.
  bool literal = false;
  // An INTERVAL's months, as a BIGINT, beside its microseconds in `expr`. Null if it has none.
  // Only the few operators that expect them are given such an operand.
  ExprPtr months;
  // DuckDB tells 1 day from 24 hours in a few functions, which need to know how one was written.
  enum class Days : u8 { Unknown, Carried, AsHours };
  Days days = Days::Unknown;
  OriginPtr origin;                // Of a file's column, as it was read.
  std::string_view name;           // Of an argument such as `a := 1`.
  const Lambda* lambda = nullptr;  // `expr` is then an untyped NULL.

  [[nodiscard]] Type type() const { return expr->type; }
  [[nodiscard]] bool is_string_literal() const { return literal && type().id == TypeId::Text; }
  // Whether it becomes that integer type without an explicit cast.
  [[nodiscard]] bool widens_to(Type integer) const;
};

enum class Meeting : u8 {
  Choice,    // CASE, COALESCE, least, greatest and VALUES.
  Order,     // <, <=, >, >= and BETWEEN. Decimals keep every fractional digit.
  Equality,  // Besides, text is cast to the other type, and a boolean to any number.
};

// Operands meet from left to right. Throws when they cannot.
[[nodiscard]] Type common_type(std::span<const Operand> operands, Meeting meeting);
// The operands, cast to their common type.
[[nodiscard]] std::vector<ExprPtr> unify(std::span<const Operand> operands, Meeting meeting);

// The decimal that holds an integer type, or the decimal itself.
[[nodiscard]] Type as_decimal(Type exact);
// The digits that hold both exact types, which may be more than a decimal can have.
[[nodiscard]] Type spanning_decimal(Type a, Type b);

}  // namespace sluice::binding
