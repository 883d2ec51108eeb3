// All that the engine knows of a scalar function or an operator is one `ScalarFunction`.
//
//   names, arity, takes, returns, bind   the binder
//   kernel, folds, is_costly             the evaluator
//   nulls, fails, range, exponents       constant folding and interval analysis
//   monotone_in, steps                   the planner's search for exact bin edges
//   label, sign, spell, failure          messages
//   gpu                                  the writer of kernels
//
// What is left out has the safe answer: any value, perhaps NULL, may fail, on the host only.
#pragma once

#include <any>
#include <array>
#include <limits>
#include <optional>

#include "base/word_list.h"
#include "function/binding/coercion.h"
#include "function/bounds.h"
#include "function/shader.h"

namespace sluice {

struct Arity {
  static constexpr size_t kAny = std::numeric_limits<size_t>::max();

  size_t least;
  size_t most = least;
};

// A call as the query has it, with as many arguments as the function takes.
struct FunctionCall {
  std::string_view name;  // In lower case.
  std::span<const binding::Operand> args;
  Op op;  // This and `index` identify the function in an `Expr`.
  size_t index;

  // The function's own node, with constants folded.
  [[nodiscard]] ExprPtr node(Type type, std::vector<ExprPtr> typed_args) const;
};

// An argument with one row stands for a constant. The result has as many rows as the longest.
struct KernelArgs {
  const Expr& expr;
  std::span<const Vector* const> args;
  Vector* spare;        // Memory for the result.
  bool may_fail;        // If not, bounds have shown that no Valid row can.
  std::any* kept;       // For the kernel, from one batch to the next.
  bool raises = false;  // Whether a kernel that `explains_itself` is to throw for a failing row.

  const Vector& operator[](size_t index) const { return *args[index]; }
  // Unwritten rows that are all Valid.
  [[nodiscard]] Vector result() const;
  // The same, each with the worst of its arguments' states.
  [[nodiscard]] Vector strict_result() const;
};

struct BoundsArgs {
  const Expr& expr;
  std::span<const ValueBounds> args;
  // Once `range` or `exponents` has answered: whether the result may lie outside its type.
  bool overflows = false;

  [[nodiscard]] const Interval& range(size_t index) const { return args[index].range; }
  [[nodiscard]] ExponentRange exponents(size_t index) const;
};

// Absent when it is unknown, or when even 128 bits cannot hold it.
using MaybeInterval = std::optional<Interval>;
using BoundsOf = std::function<ValueBounds(const Expr&)>;
using SpeltArgs = std::span<const std::string>;

enum class Nulls : u8 {
  Unknown,
  Strict,   // NULL if an argument is, and otherwise only where `adds_nulls` says so.
  Handled,  // NULL only if an argument is, but not always then.
  Never,
};

// An operator in the kernel language, where {0} and {1} stand for its arguments.
struct GpuPattern {
  const char* value = nullptr;
  const char* fails = "false";
  const char* null = "false";
  bool needs_f64 = false;  // It is not computed on bits, as each row would take a long loop.
};

// It must give the host's very bits. For a Strict function it sees only Valid arguments, and an
// integer result is checked against its type afterwards. Any other must pass on their errors.
struct GpuSource {
  GpuPattern exact;  // For a first argument that is no float.
  GpuPattern real;
  // Where there is no pattern.
  shader::Formula (*write)(shader::Writer&, const Expr&, std::span<const shader::Value>) = nullptr;
};

struct ScalarFunction {
  WordList names;  // None, or one in capitals, if only the engine or SQL's own syntax calls it.
  // Other functions' names, which mean this one if some argument has the type `over`.
  WordList overloads;
  TypeId over = TypeId::Null;
  Arity arity = {1};
  // DOUBLE, BIGINT or VARCHAR for each argument. The last that is given repeats.
  std::array<TypeId, 3> takes{};
  TypeId returns = TypeId::Null;
  // In place of those two. A function that this rewrites as others needs nothing below.
  binding::Operand (*bind)(const FunctionCall&) = nullptr;

  Op op = Op::Call;        // Only one that other code builds or recognises has an `Op` of its own.
  std::string_view label;  // In messages, if not its first name.
  std::string_view sign;   // Or what stands between its arguments.
  std::string (*spell)(const Expr&, SpeltArgs) = nullptr;

  Vector (*kernel)(const KernelArgs&) = nullptr;
  bool folds = false;      // The kernel takes two of any number of arguments at a time.
  bool is_costly = false;  // A CASE then gives it only its branch's rows, as with any text.
  Nulls nulls = Nulls::Unknown;
  bool (*adds_nulls)(const BoundsArgs&) = nullptr;
  // Keep stands for Fail where the result is no time.
  OnInfinity on_infinity = OnInfinity::Fail;

  bool (*fails)(const BoundsArgs&) = nullptr;  // Whether it can, on Valid arguments.
  std::string (*failure)(const Expr&, SpeltArgs) = nullptr;
  bool explains_itself = false;  // In place of that, the kernel is run again to throw.

  MaybeInterval (*range)(const BoundsArgs&) = nullptr;  // Of a Narrow or Wide result.
  // Of a Real one. Rounding a multiple of 2^k gives a multiple of 2^k, so it need not be counted.
  ExponentRange (*exponents)(const BoundsArgs&) = nullptr;
  // In place of `range`, `exponents` and `fails`, if it does not just pass on its arguments'
  // errors.
  ValueBounds (*bounds)(const BoundsArgs&) = nullptr;

  // The argument with whose finite values it only rises or only falls, the others being constants.
  // It may fail only towards the ends. Null if there is none.
  const Expr* (*monotone_in)(const Expr&, const BoundsOf&) = nullptr;
  // An expression with few values that changes wherever this does, or null. Often the node itself.
  ExprPtr (*steps)(const ExprPtr&) = nullptr;

  GpuSource gpu;
};

// For `fails`. A float overflows to an infinity, which is no failure.
inline bool never(const BoundsArgs& /*in*/) { return false; }
inline bool on_overflow(const BoundsArgs& in) { return in.overflows && !in.expr.type.is_real(); }

}  // namespace sluice
