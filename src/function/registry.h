// Finds the declarations of functions: scalar ones in scalar/, the rest in aggregate.cpp,
// composed_aggregates.cpp and window.cpp. Names are in lower case.
#pragma once

#include "function/declaration.h"
#include "function/window.h"

namespace sluice {

// A call of an aggregate that is computed from others.
struct Composition {
  std::string_view name;
  std::span<const binding::Operand> args;
  bool distinct = false;
  // The value of another aggregate over the same rows, or those of them that pass a filter.
  std::function<ExprPtr(std::string_view name, std::vector<binding::Operand> args, bool distinct,
                        const ExprPtr& filter)>
      part;
  // A BIGINT that rises in the call's order.
  std::function<ExprPtr()> row_number;
};

// It has one of the two ways to bind.
struct AggregateFunction {
  WordList names;
  Arity arity;
  AggregateCall (*bind)(std::string_view name, std::span<const binding::Operand> args,
                        bool distinct) = nullptr;
  ExprPtr (*compose)(const Composition&) = nullptr;
};

struct WindowFunction {
  std::string_view name;
  WindowCall::Kind kind;
  Arity arity = {0};
  // If absent, it picks its first argument from some row, and so takes IGNORE NULLS.
  std::optional<Type> returns;
};

[[nodiscard]] std::span<const ScalarFunction* const> scalar_functions();
[[nodiscard]] std::span<const AggregateFunction> aggregate_functions();
[[nodiscard]] std::span<const AggregateFunction> composed_aggregates();
[[nodiscard]] std::span<const AggregateFunction> list_aggregates();
[[nodiscard]] std::span<const WindowFunction> window_functions();

// Each is null for any other name.
[[nodiscard]] const ScalarFunction* find_scalar(std::string_view name);
[[nodiscard]] const AggregateFunction* find_aggregate(std::string_view name);
[[nodiscard]] const WindowFunction* find_window(std::string_view name);
// Of all three kinds, but for signs such as ||.
[[nodiscard]] std::vector<std::string_view> function_names();

// For an Input or a Constant, one that declares nothing.
[[nodiscard]] const ScalarFunction& function_of(const Expr& expr);

// These take a name of their own kind, and throw unless the arguments suit it.
[[nodiscard]] binding::Operand bind_scalar_call(std::string_view name,
                                                std::span<const binding::Operand> args);
[[nodiscard]] ExprPtr call_named(std::string_view name,
                                 std::initializer_list<binding::Operand> args);
// The function's own node, for arguments that have the very types that its kernel takes.
[[nodiscard]] ExprPtr call_typed(std::string_view name, Type type, std::vector<ExprPtr> args);
// Null unless these arguments make it give a list, as in max(x, 3) or quantile(x, [0.1, 0.9]).
[[nodiscard]] ExprPtr compose_list_form(const Composition& call);
[[nodiscard]] ExprPtr compose_aggregate(const Composition& call);
[[nodiscard]] AggregateCall bind_aggregate_call(std::string_view name,
                                                std::span<const binding::Operand> args,
                                                bool distinct);
[[nodiscard]] WindowCall bind_window_call(std::string_view name,
                                          std::span<const binding::Operand> args);

}  // namespace sluice
