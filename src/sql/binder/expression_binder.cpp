#include "sql/binder/expression_binder.h"

#include <algorithm>
#include <ranges>

#include "function/binding/arithmetic.h"
#include "function/binding/intervals.h"
#include "function/evaluate.h"
#include "function/registry.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/functions.h"
#include "sql/binder/calls/json_structure.h"
#include "sql/binder/calls/rows.h"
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
  if (node.text == "~" || node.text == "@")
    return {call_named(node.text == "@" ? "abs" : "~", {operand})};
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
    case Kind::IsNull: return is_null(args[0].expr);
    case Kind::IsTruth:
      return call(Op::NotDistinct, TypeId::Boolean,
                  {cast_to(TypeId::Boolean, args[0].expr), truth_of(node.text == "true")});
    case Kind::In: return in_list(args);
    case Kind::Between: return between(args);
    case Kind::Case: return searched_case(args);
    case Kind::SimpleCase: return simple_case(args);
    case Kind::Named:
      fail(ErrorKind::Unsupported, "a named argument is not supported in this call");
    case Kind::Columns:
      fail(ErrorKind::Binding,
           "COLUMNS stands only in the select list, WHERE, ORDER BY and UNPIVOT");
    default: fail(ErrorKind::Binding, "* stands only by itself in the select list, or in count(*)");
  }
}

Operand apply_cast(const Node& node, const Operand& operand) {
  const auto convert = [&] {
    return node.qualifier.empty() ? cast_to(node.type, operand.expr)
                                  : try_cast_to(node.type, operand.expr);
  };
  Operand cast = node.type.id == TypeId::Interval ? cast_to_interval(operand) : Operand{convert()};
  if (node.qualifier.empty() || cast.months || cast.expr->op == Op::Constant) return cast;
  // A value with months would be taken for a failure.
  if (node.type.id == TypeId::Interval && operand.type().id == TypeId::Text &&
      operand.expr->op != Op::Constant)
    fail(ErrorKind::Unsupported, "TRY_CAST of a column of text to INTERVAL is not supported");
  return {call_named("TRY_CAST", {cast, operand})};
}

Operand apply_function(const Node& node, std::span<const Operand> args) {
  forbid_aggregate_clauses(node);
  if (args.size() == 2 && WordList{"from_json json_transform"}.contains(node.text))
    return call_function(node.text,
                         std::array{args[0], Operand{null_of(type_of_structure(args[1]))}});
  return call_function(node.text, args);
}

bool takes_months(const Node& node) {
  return node.kind == Kind::Sign || node.kind == Kind::Arithmetic ||
         (node.kind == Kind::Cast && node.type.id == TypeId::Interval) ||
         (node.kind == Kind::Call && (node.text == "time_bucket" || node.text == "date_add"));
}

bool takes_names(const Node& node) {
  return node.kind == Kind::Call &&
         WordList{"struct_pack struct_insert struct_update"}.contains(node.text);
}

}  // namespace

void forbid_unnest(const Term& term, const Node& node, std::string_view place) {
  if (term.has_unnest)
    fail_at(ErrorKind::Binding, node.offset,
            "{} cannot contain unnest; move that to the FROM clause", place);
}

void forbid_window(const Term& term, const Node& node, std::string_view place) {
  forbid_unnest(term, node, place);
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
  if (call.order)
    fail(ErrorKind::Binding, "{} is not an aggregate, so it takes no ORDER BY", call.text);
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
  term.value = as_one_value(std::move(term.value));
  check_extent(*term.value.expr, node.offset);
  return term;
}

Term ExpressionBinder::bind_with_months(const Node& node, Context context) {
  Term term = bind_node(node, context);
  term.value = with_months(std::move(term.value));
  return term;
}

Term ExpressionBinder::bind_node(const Node& node, Context context) {
  ++context.levels;
  context.drops_nulls &=
      node.kind == Kind::And || node.kind == Kind::Or || tests_row_by_query(node);
  if (node.kind == Kind::Column) return bind_name(node, context);
  if (node.kind == Kind::Field && node.args[0].kind == Kind::Column &&
      !node.args[0].qualifier.empty()) {
    const std::string table = node.args[0].qualifier + '.' + node.args[0].text;
    if (std::optional<Term> column =
            find_name({Kind::Column, node.offset, node.text, table}, context))
      return std::move(*column);
  }
  if (node.kind == Kind::Call && kCircumstantial.contains(node.text))
    return bind_circumstance(node, node.text);
  const bool is_unnest = node.kind == Kind::Call && node.text == "unnest";
  const std::string statistic = statistic_of_list(node);
  const bool is_grouping = node.kind == Kind::Call && node.text == "grouping";
  if (!node.window && !node.query && !is_unnest && !is_grouping && statistic.empty() &&
      !is_aggregate(node))
    return bind_operation(node, context);
  const size_t closed = std::exchange(closed_parameters_, lambda_parameters_.size());
  Term term = [&] {
    if (node.window) return bind_window(node, context);
    if (is_unnest) return bind_unnest(node, context);
    if (is_grouping) return bind_grouping(node, context);
    if (!statistic.empty()) return bind_list_statistic(node, statistic, context);
    return node.query ? bind_operation(node, context) : bind_aggregate(node, context);
  }();
  closed_parameters_ = closed;
  return term;
}

Term ExpressionBinder::bind_operation(const Node& node, Context context) {
  if (tests_rows(node)) return bind_row_test(node, context);
  Term term;
  Lambda lambda;
  std::vector<Operand> args;
  args.reserve(node.args.size());
  for (const Node& child : node.args) {
    if (child.kind == Kind::Lambda) {
      lambda = lambda_of(child, context, term);
      args.push_back({.expr = null_of(TypeId::Null), .lambda = &lambda});
      continue;
    }
    const bool is_named = takes_names(node) && child.kind == Kind::Named;
    Term arg = bind_node(is_named ? child.args[0] : child, context);
    term.include(arg);
    args.push_back((takes_months(node) ? with_months : as_one_value)(std::move(arg.value)));
    const bool has_name = is_named || child.kind == Kind::Column || child.kind == Kind::Field;
    args.back().name = has_name ? child.text : std::string_view();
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
  if (!node.qualifier.empty() && find_parameter(node.qualifier, node.offset)) return std::nullopt;
  if (std::optional<Term> own =
          node.qualifier.empty() ? find_parameter(node.text, node.offset) : std::nullopt)
    return own;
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
  if (std::optional<Term> term = find_whole(node, context)) return std::move(*term);
  const std::string folded = fold_name(node.text);
  if (node.qualifier.empty() &&
      WordList{"current_date current_timestamp localtimestamp"}.contains(folded))
    return bind_circumstance(node, folded);
  std::vector<std::string_view> alias_names;
  if (node.qualifier.empty() && !context.in_aggregate) {
    for (const Alias& alias : std::views::reverse(aliases_)) alias_names.push_back(alias.name);
  }
  scope_.fail_unknown(node, std::move(alias_names));
}

Term ExpressionBinder::bind_circumstance(const Node& node, const std::string& name) {
  if (!node.args.empty()) fail_at(ErrorKind::Binding, node.offset, "{} takes no arguments", name);
  if (query_ == nullptr) refuse_at(node.offset, name + " in this place");
  if (name != "random") {
    const i64 now = query_->circumstances(name, node.offset).now;
    return {{call_named(name, {{integer_of(TypeId::TimestampTz, now)}})}};
  }
  // Without a source there is one row.
  ExprPtr number = integer_of(TypeId::BigInt, 0);
  if (!scope_.is_empty()) {
    if (!numbers_rows_) refuse_at(node.offset, "random() in a join's condition");
    if (!row_number_) row_number_ = new_id(node);
    number = make_input(*row_number_, TypeId::BigInt);
  }
  return {{call_named(name, {{query_->new_seed("random()", node.offset)}, {number}})}};
}

Term ExpressionBinder::bind_row_test(const Node& node, Context context) {
  if (node.query && !std::exchange(context.drops_nulls, false))
    refuse_at(node.offset,
              "a row of several values before a subquery, but for IN as a condition of WHERE,");
  Term term;
  std::vector<std::vector<Operand>> rows;
  for (const Node& row : node.args) {
    rows.emplace_back();
    for (const Node& field : row.args) {
      Term own = bind_checked(field, context);
      refuse_doubt(own.value.origin, field.offset);
      term.include(own);
      rows.back().push_back(std::move(own.value));
    }
  }
  term.value = node.query ? bind_subquery(node, rows[0], context, term)
                          : Operand{placed_at(node.offset, [&] { return test_rows(node, rows); })};
  return term;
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
    case Kind::Cast: return apply_cast(node, args[0]);
    case Kind::Field: return {call_named("struct_extract", {args[0], {text_of(node.text)}})};
    case Kind::AnyItem: return {call_named("ANY", {{text_of(node.qualifier)}, args[0], args[1]})};
    case Kind::Subscript:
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
