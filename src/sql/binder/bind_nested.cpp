// Lambdas, fields and unnest.
#include "function/nested/list_totals.h"
#include "function/registry.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"
#include "sql/parser/parser.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

// How many levels of lists, and then of structs, the call takes apart.
size_t depth_of_unnest(const Node& call, const ParameterValues& parameters) {
  size_t depth = 1;
  for (const Node& option : std::span(call.args).subspan(1)) {
    const std::string name = option.kind == Kind::Named ? fold_name(option.text) : "";
    if (name != "recursive" && name != "max_depth")
      fail_at(ErrorKind::Binding, option.offset,
              "unnest takes one value, and the options recursive and max_depth");
    const Vector value =
        constant_value(bind_constant(option.args[0], parameters).expr,
                       name == "recursive" ? TypeId::Boolean : TypeId::UInteger, option.offset);
    if (!value.valid(0) || (name == "max_depth" && value.integer(0) == 0))
      fail_at(ErrorKind::Binding, option.offset, "{} cannot be {}", name,
              value.valid(0) ? "0" : "NULL");
    if (name == "max_depth") depth = static_cast<size_t>(value.integer(0));
    if (name == "recursive" && value.integer(0) != 0 && depth == 1) depth = kMostTypeLevels;
  }
  return depth;
}

}  // namespace

std::string statistic_of_list(const Node& call) {
  if (call.kind != Kind::Call || call.args.empty()) return "";
  if (nested::kListStatistics.contains(call.text)) return call.text.substr(call.text.find('_') + 1);
  if (call.args.size() < 2 || call.args[1].kind != Kind::String ||
      !nested::kListAggregators.contains(call.text))
    return "";
  std::string name = fold_name(call.args[1].text);
  return find_aggregate(name) != nullptr && !nested::kListTotalNames.contains(name) ? name : "";
}

std::optional<Term> ExpressionBinder::find_parameter(std::string_view name, size_t offset) const {
  for (size_t at = lambda_parameters_.size(); at-- > 0;) {
    if (!equal_ignoring_case(lambda_parameters_[at].name, name)) continue;
    if (at < closed_parameters_)
      refuse_at(offset,
                "a lambda's parameter in a subquery, an aggregate, a window function, unnest or a "
                "statistic of a list");
    return lambda_parameters_[at].term;
  }
  return std::nullopt;
}

Lambda ExpressionBinder::lambda_of(const Node& node, Context context, Term& uses) {
  const size_t count = node.args.size() - 1;
  return {count, [this, &node, &uses, context, count](std::span<const ExprPtr> parameters) {
            const size_t outside = lambda_parameters_.size();
            for (size_t at = 0; at < count; ++at)
              lambda_parameters_.push_back({node.args[at].text, {{parameters[at]}}});
            const Term body = bind_checked(node.args.back(), context);
            lambda_parameters_.resize(outside);
            uses.include(body);
            return body.value.expr;
          }};
}

// `a.b` where a is no table, or a table's name as a struct of its columns.
std::optional<Term> ExpressionBinder::find_whole(const Node& node, Context context) {
  if (!node.qualifier.empty()) {
    std::optional<Term> whole = find_name({Kind::Column, node.offset, node.qualifier}, context);
    if (!whole || (whole->value.type().id < TypeId::Json && scope_.has_source(node.qualifier)))
      return std::nullopt;
    whole->value = {placed_at(node.offset, [&] {
      return call_named("struct_extract", {whole->value, {text_of(node.text)}});
    })};
    return whole;
  }
  if (!scope_.has_source(node.text)) return std::nullopt;
  std::vector<Operand> fields;
  for (const Scope::Entry column : scope_.columns_of({Kind::Star, node.offset, "", node.text})) {
    require_readable(*column.field, node.offset);
    fields.push_back(pass_column(column, node.offset).value);
    fields.back().name = column.field->name;
  }
  return Term{bind_scalar_call("struct_pack", fields), true};
}

// It runs before any that reads it.
void ExpressionBinder::deepen_unnests(const ExprPtr& list, size_t depth) {
  std::vector<size_t> read;
  collect_inputs(list, read);
  for (PendingUnnest& inner : unnests_) {
    if (inner.depth >= depth || !std::ranges::binary_search(read, inner.list.id)) continue;
    inner.depth = depth;
    deepen_unnests(inner.list.expr, depth + 1);
  }
}

Term ExpressionBinder::bind_unnest(const Node& node, Context context, size_t* struct_depth) {
  if (node.args.empty())
    fail_at(ErrorKind::Binding, node.offset, "unnest takes a list or a struct");
  placed_at(node.offset, [&] { forbid_aggregate_clauses(node); });
  const Node& given = node.args[0];
  // The top n of each group come as rows, and are never a list.
  const bool is_top = node.args.size() == 1 && is_aggregate(given);
  Term term = is_top ? bind_aggregate(given, context, true) : bind_checked(given, context);
  if (is_top && term.has_list) return term;
  ExprPtr value = term.value.expr;
  if (value->type.id == TypeId::Null) value = null_of(Type::list(TypeId::Integer));
  if (value->type.id != TypeId::List && value->type.id != TypeId::Struct)
    fail_at(ErrorKind::Binding, node.offset, "unnest takes a list or a struct, not {}",
            value->type.name());
  size_t depth = depth_of_unnest(node, parameters_);
  for (; depth != 0 && value->type.id == TypeId::List; --depth) {
    if (value->type.element().id == TypeId::Null) value = typed_throughout(value);
    deepen_unnests(value, 1);
    unnests_.push_back({{new_id(node), value}});
    value = make_input(unnests_.back().list.id, value->type.element());
    term.has_unnest = true;
  }
  if (depth != 0 && value->type.id == TypeId::Struct) {
    if (struct_depth == nullptr)
      fail_at(ErrorKind::Binding, node.offset,
              "unnest of a struct gives several columns, so it stands only by itself in the select "
              "list");
    *struct_depth = depth;
  }
  term.value = {value};
  return term;
}

// As (SELECT name(item, ...) FROM unnest(list)), so that it has the aggregate's very logic.
Term ExpressionBinder::bind_list_statistic(const Node& node, const std::string& name,
                                           Context context) {
  const size_t offset = node.offset;
  Term term = bind_checked(node.args[0], context);
  const Operand list = term.value;
  if (list.type().id == TypeId::Null) return term;
  if (list.type().id != TypeId::List)
    fail_at(ErrorKind::Binding, offset, "{} takes a list, not {}", node.text, list.type().name());
  Node call = wrap({Kind::Call, offset, name}, {Kind::Column, offset, "unnest", "the items"});
  for (const Node& other :
       std::span(node.args).subspan(nested::kListAggregators.contains(node.text) ? 2 : 1))
    adopt(call, other);
  syntax::Source items{syntax::Source::Kind::Generator,
                       {"unnest", offset},
                       {{"the items", offset}},
                       {{Kind::Column, offset, "the list"}}};
  std::unique_ptr<syntax::Select> query = select_all(std::move(items), offset);
  query->items.front().expr = std::move(call);
  lambda_parameters_.push_back({"the list", term});
  // As one with a parameter, it is not taken for another.
  const Operand value = bind_subquery(
      {.kind = Kind::Subquery, .offset = offset, .text = "?", .query = std::move(query)}, {},
      context, term);
  lambda_parameters_.pop_back();
  term.value = {either_of(is_null(list.expr), null_of(value.type()), value.expr)};
  return term;
}

}  // namespace sluice::sql
