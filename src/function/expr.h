// Typed expressions. The binder makes every conversion explicit, so an operator sees only the
// argument types listed here. Trees are immutable and share their subtrees.
//
// Every operator gives Error if an argument is Error, else NULL if one is NULL, unless it says
// otherwise. An integer or decimal result outside its type's range is Error. Each is declared in
// scalar/, as declaration.h describes.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "types/date_part.h"
#include "types/vector.h"

namespace sluice {

enum class Op : u8 {
  Input,     // Column `index` of whatever the expression is evaluated over.
  Constant,  // `values` has one row.
  Cast,
  Relabel,  // The same integer as another type: BIGINT, INTERVAL or a temporal one.

  // Arguments have the result's type, with two exceptions. Decimals: Multiply takes any scales,
  // which add up to the result's, in the result's storage. Dates: Add and Subtract also take
  // DATE and INTEGER for a DATE, and Subtract takes two DATEs for a BIGINT.
  Add,
  Subtract,
  Multiply,
  Divide,         // FLOAT or DOUBLE, as IEEE 754 has it.
  IntegerDivide,  // Truncates integers. NULL for a zero divisor, floats included.
  // Has the dividend's sign. NULL for a zero integer or decimal divisor. Error for a signed
  // integer type's least value and -1.
  Modulo,
  Negate,
  Abs,
  // A float keeps its type. A decimal's digits to keep are the result's scale.
  Floor,
  Ceil,
  // Half away from zero. An optional second argument is the INTEGER number of digits, which a
  // decimal has only when it is negative.
  Round,
  Pow,
  Square,  // Pow with a constant 2, which needs no f64 on a device.

  // Both arguments have one type. Floats compare as `sql_less` does.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  NotDistinct,  // Never NULL.
  In,           // `values` holds the list in the argument's type: sorted, distinct, without NULLs.
  IsNull,       // Never NULL.
  Not,
  MayHold,  // Whether a BOOLEAN is TRUE or Error. Never NULL or Error itself.
  And,      // Two or more arguments. Any FALSE decides it, then any Error, then any NULL.
  Or,       // Likewise, with TRUE.

  // Values have the result's type. Arguments after the deciding one are ignored, errors and all.
  Case,      // when, then, [when, then, ...] else.
  Coalesce,  // The first argument that is not NULL.
  Least,     // These two skip NULL arguments, and keep the earlier of equal ones.
  Greatest,

  DateTrunc,   // TIMESTAMP to TIMESTAMP, by `part`.
  Extract,     // TIMESTAMP or DATE to BIGINT, by `part`.
  DivideDown,  // A BIGINT over a positive constant, rounded towards minus infinity.
  AddMonths,   // A TIMESTAMP and a BIGINT. A day that the month lacks becomes its last.
  ShiftZone,   // TIMESTAMP to TIMESTAMP. `values` holds the `ZoneShifts`.
  // For these three, `values` holds the `TimeFormat`. The last gives NULL in place of Error.
  WriteTime,
  ReadTime,
  TryReadTime,

  // Of text and a pattern. `values` may hold an escape character, or a regular expression's
  // options.
  Like,
  ILike,
  Contains,
  StartsWith,
  EndsWith,
  RegexpMatches,
  Levenshtein,
  Lower,
  Upper,

  // The planner splits a DOUBLE of extreme range with these, so as to sum it band by band:
  // x = InBand(x) * 2^(32 * Band(x) - 1074). Band is the INTEGER (unpack(x).exponent + 1074) / 32.
  // NaN and the infinities are in band 0, unchanged.
  Band,
  InBand,

  // Any function that no other code builds or recognises. `index` is its place in the registry.
  Call,
};

// The positions and lengths that substring takes.
inline constexpr Interval kSubstringReach{-(i128{1} << 32), (i128{1} << 32) - 1};

// What an operator makes of an infinite date or timestamp.
enum class OnInfinity : u8 {
  Ordinary,  // Such as a comparison, or an operator that takes no time.
  Keep,      // The result is the same infinity.
  Null,
  Fail,
};

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

struct Expr {
  Op op = Op::Constant;
  Type type;
  std::vector<ExprPtr> args;
  size_t index = 0;
  DatePart part = DatePart::Year;
  std::shared_ptr<const Vector> values;
  OnInfinity on_infinity = OnInfinity::Ordinary;  // Any other takes the place of the usual rule.
  // A lambda's. Its Inputs are its own, so no rewrite looks into it: see nested/lambdas.h.
  ExprPtr body;
};

// Every node is made by this, so that it counts against the memory limit.
[[nodiscard]] ExprPtr make_expr(Expr expr);
[[nodiscard]] ExprPtr make_input(size_t index, Type type);
[[nodiscard]] ExprPtr make_constant(Vector value);
[[nodiscard]] ExprPtr make_call(Op op, Type type, std::vector<ExprPtr> args);
// The same node over other arguments.
[[nodiscard]] ExprPtr with_args(const Expr& expr, std::vector<ExprPtr> args);

// Equality but for their arguments.
[[nodiscard]] bool same_node(const Expr& a, const Expr& b);
// Structural equality. Either may be null.
[[nodiscard]] bool same_expr(const ExprPtr& a, const ExprPtr& b);
// Puts `inputs[i]` in place of each Input i. A null expression stays null.
[[nodiscard]] ExprPtr substitute(const ExprPtr& expr, std::span<const ExprPtr> inputs);
// Adds the index of each Input to `indices`, which stays sorted and distinct.
void collect_inputs(const ExprPtr& expr, std::vector<size_t>& indices);

}  // namespace sluice
