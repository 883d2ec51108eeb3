#include "function/registry.h"

#include "base/error.h"
#include "function/nested/family.h"
#include "function/scalar/family.h"

namespace sluice {
namespace {

using binding::Operand;

constexpr ScalarFunction kUndeclared;

struct Registry {
  Registry() {
    using namespace scalar;
    by_op.fill(&kUndeclared);
    for (const Family family : {kCasts,
                                kArithmetic,
                                kRounding,
                                kMath,
                                kTranscendental,
                                kHyperbolic,
                                kComparisons,
                                kLogic,
                                kTemporal,
                                kDateFunctions,
                                kTextMatching,
                                kTextFunctions,
                                kTextEditing,
                                kTextPatterns,
                                kTextSimilarity,
                                kFormatting,
                                kIntegers,
                                kNumbers,
                                kCalendar,
                                kGeneral,
                                kBlobs,
                                kClockTimes,
                                kPeriods,
                                nested::kLists,
                                nested::kListSearches,
                                nested::kListTotals,
                                nested::kListSeries,
                                nested::kLambdas,
                                nested::kStructs,
                                nested::kMaps,
                                nested::kSplitting,
                                nested::kConversions,
                                nested::kJsonReading,
                                nested::kJsonTrees,
                                nested::kJsonWriting}) {
      for (const ScalarFunction& function : family) {
        all.push_back(&function);
        if (function.op != Op::Call) by_op[static_cast<size_t>(function.op)] = &function;
      }
    }
  }

  // The size of `all` if there is none.
  [[nodiscard]] size_t index_of(std::string_view name) const {
    size_t index = 0;
    while (index < all.size() && !all[index]->names.contains(name)) ++index;
    return index;
  }

  [[nodiscard]] size_t index_for(std::string_view name, std::span<const Operand> args) const {
    for (const Operand& arg : args) {
      for (size_t index = 0; arg.type().id > TypeId::Interval && index < all.size(); ++index) {
        if (all[index]->over == arg.type().id && all[index]->overloads.contains(name)) return index;
      }
    }
    return index_of(name);
  }

  std::vector<const ScalarFunction*> all;
  std::array<const ScalarFunction*, static_cast<size_t>(Op::Call)> by_op{};
};

// Never destroyed, as a thread may still evaluate while the process exits.
const Registry& registry() {
  static const Registry* const instance = new Registry;
  return *instance;
}

void check_arity(std::string_view name, Arity arity, size_t count) {
  if (count >= arity.least && count <= arity.most) return;
  const size_t bound = count < arity.least ? arity.least : arity.most;
  const std::string_view side = count < arity.least ? "at least " : "at most ";
  fail(ErrorKind::Binding, "{} takes {}{} argument{}, not {}", name,
       arity.least == arity.most ? "" : side, bound, bound == 1 ? "" : "s", count);
}

ExprPtr bind_signature(const ScalarFunction& function, const FunctionCall& call) {
  std::vector<ExprPtr> args;
  TypeId wanted = TypeId::Null;
  for (const Operand& arg : call.args) {
    if (args.size() < function.takes.size() && function.takes[args.size()] != TypeId::Null)
      wanted = function.takes[args.size()];
    args.push_back(binding::as_parameter(call.name, wanted, arg));
  }
  return call.node(function.returns, std::move(args));
}

}  // namespace

ExprPtr FunctionCall::node(Type type, std::vector<ExprPtr> typed_args) const {
  return binding::fold({op, type, std::move(typed_args), index});
}

std::span<const ScalarFunction* const> scalar_functions() { return registry().all; }

const ScalarFunction* find_scalar(std::string_view name) {
  const size_t index = registry().index_of(name);
  return index < registry().all.size() ? registry().all[index] : nullptr;
}

const AggregateFunction* find_aggregate(std::string_view name) {
  for (const auto family : {aggregate_functions(), composed_aggregates(), list_aggregates()}) {
    for (const AggregateFunction& function : family) {
      if (function.names.contains(name)) return &function;
    }
  }
  return nullptr;
}

const WindowFunction* find_window(std::string_view name) {
  for (const WindowFunction& function : window_functions()) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  for (const AggregateFunction& function : aggregate_functions()) function.names.append_to(names);
  for (const AggregateFunction& function : composed_aggregates()) function.names.append_to(names);
  for (const AggregateFunction& function : list_aggregates()) function.names.append_to(names);
  for (const WindowFunction& function : window_functions()) names.push_back(function.name);
  for (const ScalarFunction* function : scalar_functions()) function->names.append_to(names);
  std::erase_if(names, [](std::string_view name) { return name[0] < 'a' || name[0] > 'z'; });
  return names;
}

const ScalarFunction& function_of(const Expr& expr) {
  const Registry& known = registry();
  return *(expr.op == Op::Call ? known.all[expr.index] : known.by_op[static_cast<size_t>(expr.op)]);
}

Operand bind_scalar_call(std::string_view name, std::span<const Operand> args) {
  const size_t index = registry().index_for(name, args);
  const ScalarFunction& function = *registry().all.at(index);
  check_arity(name, function.arity, args.size());
  if (function.over != TypeId::Null && !function.names.contains(name))
    check_arity(name, find_scalar(name)->arity, args.size());
  const FunctionCall call{name, args, function.op, function.op == Op::Call ? index : 0};
  return function.bind != nullptr ? function.bind(call) : Operand{bind_signature(function, call)};
}

ExprPtr call_named(std::string_view name, std::initializer_list<Operand> args) {
  return bind_scalar_call(name, args).expr;
}

ExprPtr call_typed(std::string_view name, Type type, std::vector<ExprPtr> args) {
  return binding::fold({Op::Call, type, std::move(args), registry().index_of(name)});
}

AggregateCall bind_aggregate_call(std::string_view name, std::span<const Operand> args,
                                  bool distinct) {
  const AggregateFunction& function = *find_aggregate(name);
  check_arity(name, function.arity, args.size());
  return function.bind(name, args, distinct);
}

ExprPtr compose_aggregate(const Composition& call) {
  const AggregateFunction& function = *find_aggregate(call.name);
  check_arity(call.name, function.arity, call.args.size());
  return function.compose(call);
}

WindowCall bind_window_call(std::string_view name, std::span<const Operand> args) {
  using namespace binding;
  const WindowFunction& function = *find_window(name);
  check_arity(name, function.arity, args.size());
  WindowCall window{.kind = function.kind};
  if (function.returns) {
    window.call.type = *function.returns;
    if (!args.empty()) window.amount = as_amount(name, args[0]);
    return window;
  }
  window.call.argument = typed(args[0].expr);
  window.call.type = window.call.argument->type;
  window.amount = args.size() > 1 ? as_amount(name, args[1]) : integer_of(TypeId::BigInt, 1);
  if (args.size() > 2) window.fallback = cast_to(window.call.type, args[2].expr);
  return window;
}

}  // namespace sluice
