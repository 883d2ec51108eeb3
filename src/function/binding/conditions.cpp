#include "function/binding/conditions.h"

#include <algorithm>
#include <array>

#include "base/cancellation.h"
#include "function/binding/build.h"
#include "function/registry.h"

namespace sluice::binding {
namespace {

Op comparison_op(std::string_view sign) {
  if (sign == "=") return Op::Equal;
  if (sign == "!=") return Op::NotEqual;
  if (sign == "<") return Op::Less;
  if (sign == "<=") return Op::LessEqual;
  if (sign == ">") return Op::Greater;
  return sign == ">=" ? Op::GreaterEqual : Op::NotDistinct;
}

ExprPtr compare(Op op, ExprPtr a, ExprPtr b) {
  // A month equals 30 days.
  if (a->type.id == TypeId::Period)
    return compare(op, call_typed("PERIOD_LENGTH", TypeId::HugeInt, {a}),
                   call_typed("PERIOD_LENGTH", TypeId::HugeInt, {b}));
  return call(op, TypeId::Boolean, {typed(std::move(a)), typed(std::move(b))});
}

std::shared_ptr<const Vector> sorted_distinct(const Vector& items) {
  auto list = std::make_shared<Vector>();
  with_storage(items.type().storage(), [&]<typename T>(T) {
    Buffer<T> values;
    values.reserve(items.size());
    for (size_t row = 0; row < items.size(); ++row) {
      if (items.valid(row)) values.push_back(items.values<T>()[row]);
    }
    const auto less = cancellable([](T a, T b) { return sql_less(a, b); });
    if (!std::ranges::is_sorted(values, less)) std::ranges::sort(values, less);
    values.erase(
        std::unique(values.begin(), values.end(), [](T a, T b) { return !sql_less(a, b); }),
        values.end());
    *list = Vector(items.type(), values.size());
    if constexpr (std::is_same_v<T, std::string_view>) {
      for (T& text : values) text = list->store(text);
    }
    std::ranges::copy(values, list->values<T>().begin());
  });
  return list;
}

// Passes over NULL items.
ExprPtr is_among(const ExprPtr& operand, const Vector& items) {
  std::shared_ptr<const Vector> list = sorted_distinct(items);
  if (list->size() == 0) return truth_of(false);
  return fold(
      {.op = Op::In, .type = TypeId::Boolean, .args = {operand}, .values = std::move(list)});
}

}  // namespace

ExprPtr comparison(std::string_view sign, const Operand& a, const Operand& b) {
  const Op op = comparison_op(sign);
  const bool is_order = op >= Op::Less && op <= Op::GreaterEqual;
  const Type type = common_type(std::array{a, b}, is_order ? Meeting::Order : Meeting::Equality);
  const ExprPtr result = compare(op, cast_to(type, a.expr), cast_to(type, b.expr));
  return sign == "IS DISTINCT FROM" ? negation(result) : result;
}

ExprPtr between(std::span<const Operand> args) {
  const std::vector<ExprPtr> unified = unify(args, Meeting::Order);
  return connect(Op::And, {compare(Op::GreaterEqual, unified[0], unified[1]),
                           compare(Op::LessEqual, unified[0], unified[2])});
}

// Constants go into one sorted list. Anything else, NULL included, is an equality of its own.
ExprPtr in_list(std::span<const Operand> args) {
  const std::vector<ExprPtr> unified = unify(args, Meeting::Equality);
  const ExprPtr& operand = unified[0];
  std::vector<ExprPtr> constants;
  std::vector<ExprPtr> tests;
  for (const ExprPtr& item : std::span(unified).subspan(1)) {
    if (item->op == Op::Constant && !is_null_constant(item) && item->type.id != TypeId::Period) {
      constants.push_back(item);
    } else {
      tests.push_back(compare(Op::Equal, operand, item));
    }
  }
  Vector items(operand->type, constants.size());
  with_storage(items.type().storage(), [&]<typename T>(T) {
    for (size_t row = 0; row < constants.size(); ++row)
      items.values<T>()[row] = constants[row]->values->values<T>()[0];
  });
  tests.insert(tests.begin(), is_among(operand, items));
  return connect(Op::Or, tests);
}

ExprPtr in_values(const ExprPtr& operand, const Vector& values) {
  const bool has_null = std::ranges::count(values.states(), State::Null) != 0;
  return connect(
      Op::Or, {is_among(operand, values), has_null ? null_of(TypeId::Boolean) : truth_of(false)});
}

ExprPtr searched_case(std::span<const Operand> args) {
  std::vector<Operand> values = {args.back()};
  for (size_t i = 1; i < args.size(); i += 2) values.push_back(args[i]);
  const Type type = common_type(values, Meeting::Choice);
  if (type.id == TypeId::Null) return null_of(type);

  // A constant condition drops its branch, or every later one.
  std::vector<ExprPtr> branches;
  size_t next = 0;
  for (; next + 1 < args.size(); next += 2) {
    ExprPtr when = cast_to(TypeId::Boolean, args[next].expr);
    if (is_truth(when, true)) break;
    if (when->op == Op::Constant) continue;
    branches.push_back(std::move(when));
    branches.push_back(cast_to(type, args[next + 1].expr));
  }
  branches.push_back(cast_to(type, args[std::min(next + 1, args.size() - 1)].expr));
  return branches.size() == 1 ? branches[0] : call(Op::Case, type, std::move(branches));
}

ExprPtr either_of(ExprPtr when, ExprPtr then, ExprPtr otherwise) {
  return searched_case(
      std::array<Operand, 3>{{{std::move(when)}, {std::move(then)}, {std::move(otherwise)}}});
}

ExprPtr simple_case(std::span<const Operand> args) {
  std::vector<Operand> searched(args.begin() + 1, args.end());
  for (size_t i = 0; i + 1 < searched.size(); i += 2) {
    searched[i] = {comparison("=", args[0], searched[i])};
  }
  return searched_case(searched);
}

ExprPtr null_if(const Operand& value, const Operand& unwanted) {
  return searched_case(
      std::array<Operand, 3>{{{comparison("=", value, unwanted)}, {null_of(TypeId::Null)}, value}});
}

ExprPtr choice(Op op, std::span<const Operand> args) {
  std::vector<ExprPtr> values = unify(args, Meeting::Choice);
  const Type type = values[0]->type;
  std::erase_if(values, is_null_constant);
  if (values.empty() || type.id == TypeId::Null) return null_of(type);
  ExprPtr chosen = values.size() == 1 ? values[0] : call(op, type, std::move(values));
  // DuckDB's least and greatest of FLOATs never give -0.0, and adding 0 does the same.
  const bool unsigns_zero = op != Op::Coalesce && type.id == TypeId::Float && args.size() > 1;
  return unsigns_zero ? call(Op::Add, type, {chosen, make_constant(Vector::of_real(type, 0))})
                      : chosen;
}

}  // namespace sluice::binding
