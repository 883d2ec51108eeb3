#include "sql/binder/expression_binder.h"

#include <algorithm>
#include <ranges>

#include "function/binding/arithmetic.h"
#include "function/binding/intervals.h"
#include "function/evaluate.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/functions.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/origins.h"
#include "sql/diagnostics.h"
#include "storage/catalog.h"
#include "text/utf8.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

Operand literal(Vector value) {
  const bool adapts = value.type().is_integer() || value.type().id == TypeId::Text;
  return {make_constant(std::move(value)), adapts};
}

// Text from files is checked as it is read.
Operand checked(Operand constant) {
  if (constant.type().id != TypeId::Text || is_null_constant(constant.expr)) return constant;
  if (const auto at = text::find_invalid_utf8(constant.expr->values->values<std::string_view>()[0]))
    fail(ErrorKind::Binding, "this text is not UTF-8, from its byte {} on", *at + 1);
  return constant;
}

// Text adapts as a string literal does, but an integer keeps its type.
Operand parameter(const Vector& value) {
  return {make_constant(value), value.type().id == TypeId::Text};
}

Operand apply_sign(const Node& node, const Operand& operand) {
  if (operand.type().id == TypeId::Interval && node.text == "-") return negate_interval(operand);
  ExprPtr number = as_number(node.text, operand);
  return {node.text == "-" ? change_sign(Op::Negate, std::move(number)) : std::move(number)};
}

ExprPtr apply_connective(Op op, std::span<const Operand> args) {
  std::vector<ExprPtr> conditions;
  conditions.reserve(args.size());
  for (const Operand& arg : args) conditions.push_back(arg.expr);
  return connect(op, conditions);
}

ExprPtr apply_operator(const Node& node, std::span<const Operand> args) {
  switch (node.kind) {
    case Kind::Comparison: return comparison(node.text, args[0], args[1]);
    case Kind::And: return apply_connective(Op::And, args);
    case Kind::Or: return apply_connective(Op::Or, args);
    case Kind::Not: return negation(args[0].expr);
    case Kind::IsNull: return call(Op::IsNull, TypeId::Boolean, {typed(args[0].expr)});
    case Kind::IsTruth:
      return call(Op::NotDistinct, TypeId::Boolean,
                  {cast_to(TypeId::Boolean, args[0].expr), truth_of(node.text == "true")});
    case Kind::In: return in_list(args);
    case Kind::Between: return between(args);
    case Kind::Case: return searched_case(args);
    case Kind::SimpleCase: return simple_case(args);
    default: fail(ErrorKind::Binding, "* stands only by itself in the select list, or in count(*)");
  }
}

Operand apply_function(const Node& node, std::span<const Operand> args) {
  forbid_aggregate_clauses(node);
  return call_function(node.text, args);
}

bool takes_months(const Node& node) {
  return node.kind == Kind::Sign || node.kind == Kind::Arithmetic ||
         (node.kind == Kind::Cast && node.type.id == TypeId::Interval) ||
         (node.kind == Kind::Call && (node.text == "time_bucket" || node.text == "date_add"));
}

void forbid_months(const Term& term, const Node& node) {
  if (term.value.months)
    refuse_at(node.offset, "an INTERVAL of months or years, outside arithmetic and time_bucket,");
}

}  // namespace

void forbid_window(const Term& term, const Node& node, std::string_view place) {
  if (term.has_window)
    fail_at(ErrorKind::Binding, node.offset, "{} cannot contain a window function", place);
}

void forbid_aggregate(const Term& term, const Node& node, std::string_view place) {
  forbid_window(term, node, place);
  if (term.has_aggregate)
    fail_at(ErrorKind::Binding, node.offset, "{} cannot contain an aggregate", place);
}

void forbid_aggregate_clauses(const Node& call) {
  if (call.distinct || call.filtered)
    fail(ErrorKind::Binding, "{} is not an aggregate, so it takes no DISTINCT or FILTER",
         call.text);
}

Term ExpressionBinder::bind(const Node& node) { return bind_checked(node, {}); }

Term ExpressionBinder::bind_having(const Node& node, std::span<const ExprPtr> keys) {
  return bind_checked(node, {.keys = &keys});
}

Enclosing* ExpressionBinder::outer() const { return query_ != nullptr ? query_->outer : nullptr; }

logical::ColumnId ExpressionBinder::new_id(const Node& call) const {
  if (query_ == nullptr)
    fail_at(ErrorKind::Binding, call.offset, "expected a constant, not a call of {}", call.text);
  return query_->state.ids.take();
}

Term ExpressionBinder::pass_column(Scope::Entry column, size_t offset) {
  const Field& field = *column.field;
  if (field.type.id == TypeId::Null && field.unsupported.empty()) {
    return {{null_of(TypeId::Null)}, true};
  }
  mentions_.push_back({make_input(column.id, field.type), field.name, offset});
  return {{.expr = mentions_.back().column, .origin = field.origin}, true};
}

// A subquery may have rebuilt the Input, and then any mention of the column has to serve.
const ExpressionBinder::Mention& ExpressionBinder::mention_of(const Expr& column) const {
  return *std::ranges::max_element(mentions_, {}, [&](const Mention& each) {
    return std::pair(each.column.get() == &column, each.column->index == column.index);
  });
}

Term ExpressionBinder::bind_checked(const Node& node, Context context) {
  Term term = bind_node(node, context);
  forbid_months(term, node);
  check_extent(*term.value.expr, node.offset);
  return term;
}

Term ExpressionBinder::bind_node(const Node& node, Context context) {
  ++context.levels;
  if (node.kind == Kind::Column) return bind_name(node, context);
  if (node.window) return bind_window(node, context);
  if (node.kind == Kind::Call && node.text == "unnest") return bind_unnest(node, context);
  if (node.kind == Kind::Call && node.text == "grouping") return bind_grouping(node, context);
  if (is_aggregate(node)) {
    Term term = bind_aggregate(node, context);
    if (term.has_list) refuse_at(node.offset, "a list of values that is not inside unnest");
    return term;
  }

  Term term;
  std::vector<Operand> args;
  args.reserve(node.args.size());
  for (const Node& child : node.args) {
    Term arg = bind_node(child, context);
    if (!takes_months(node)) forbid_months(arg, child);
    term.include(arg);
    args.push_back(std::move(arg.value));
  }
  const auto plainly = [&](std::span<const Operand> own) { return build(node, own); };
  const bool has_origin =
      std::ranges::any_of(args, [](const Operand& arg) { return arg.origin != nullptr; });
  term.value = node.query ? bind_subquery(node, args, context, term) : placed_at(node.offset, [&] {
    return has_origin ? apply_with_origins(node, args, plainly) : plainly(args);
  });
  return term;
}

std::optional<Term> ExpressionBinder::find_name(const Node& node, Context context) {
  const std::optional<Scope::Entry> column = scope_.find(node);
  const auto is_column = [&](const ExprPtr& key) {
    return key->op == Op::Input && key->index == column->id;
  };
  const bool column_wins =
      column && (context.keys == nullptr || std::ranges::any_of(*context.keys, is_column));
  if (!column_wins && node.qualifier.empty() && !context.in_aggregate) {
    for (const Alias& alias : std::views::reverse(aliases_)) {
      if (equal_ignoring_case(alias.name, node.text)) return alias.term;
    }
  }
  if (column) {
    require_readable(*column->field, node.offset);
    return pass_column(*column, node.offset);
  }
  Enclosing* const around = outer();
  std::optional<Term> term =
      around != nullptr ? around->binder.find_name(node, around->context) : std::nullopt;
  if (!term) return std::nullopt;
  around->uses.include(*term);
  return Term{.value = std::move(term->value), .has_outer_column = true};
}

Term ExpressionBinder::bind_name(const Node& node, Context context) {
  if (std::optional<Term> term = find_name(node, context)) return std::move(*term);
  std::vector<std::string_view> alias_names;
  if (node.qualifier.empty() && !context.in_aggregate) {
    for (const Alias& alias : std::views::reverse(aliases_)) alias_names.push_back(alias.name);
  }
  scope_.fail_unknown(node, std::move(alias_names));
}

Operand ExpressionBinder::build(const Node& node, std::span<const Operand> args) const {
  switch (node.kind) {
    case Kind::Null: return {null_of(TypeId::Null)};
    case Kind::Boolean: return {truth_of(node.text == "true")};
    case Kind::Number: return literal(read_number(node.text));
    case Kind::String: return checked(literal(Vector::of_text(node.text)));
    case Kind::Parameter: return checked(parameter(parameters_.at(fold_name(node.text))));
    case Kind::Sign: return apply_sign(node, args[0]);
    case Kind::Arithmetic: return arithmetic_with_intervals(node.text, args[0], args[1]);
    case Kind::Cast:
      return node.type.id == TypeId::Interval ? cast_to_interval(args[0])
                                              : Operand{cast_to(node.type, args[0].expr)};
    case Kind::Interval:
    case Kind::Infix:
    case Kind::Call: return apply_function(node, args);
    default:
      return {node.negated ? negation(apply_operator(node, args)) : apply_operator(node, args)};
  }
}

Operand bind_constant(const Node& node, const ParameterValues& parameters) {
  const Scope no_columns;
  return ExpressionBinder(no_columns, parameters).bind(node).value;
}

Vector constant_value(const ExprPtr& constant, Type type, size_t offset) {
  return placed_at(offset,
                   [&] { return evaluate_or_throw(*cast_to(type, constant), {.rows = 1}); });
}

}  // namespace sluice::sql
