#include <algorithm>
#include <array>

#include "sql/binder/binder.h"
#include "sql/binder/calls/build.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"
#include "sql/limits.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

// Null for an untyped NULL.
Type type_of_only_column(const BoundQuery& bound, size_t offset) {
  if (bound.schema.size() != 1) {
    fail_at(ErrorKind::Binding, offset, "this subquery has {} columns, but must have one",
            bound.schema.size());
  }
  require_readable(bound.schema[0], offset);
  return bound.schema[0].type;
}

// A second row is enough for the error.
Subquery scalar_of(Query query) {
  query.limit = std::min<u64>(query.limit.value_or(2), 2);
  return {Subquery::Kind::Scalar, std::make_shared<Query>(std::move(query))};
}

Subquery existence_of(Query query) {
  query.order.clear();
  query.limit = std::min<u64>(query.limit.value_or(1), 1);
  Query any{.subquery = std::make_shared<Query>(std::move(query)),
            .outputs = {{"exists", truth_of(true)}}};
  return {Subquery::Kind::Exists, std::make_shared<Query>(std::move(any))};
}

// Repeats go in the scan, so the list is no longer than the values are many.
Subquery list_of(Query query, Type type) {
  ExprPtr& value = query.outputs[0].expr;
  value = is_null_constant(value) ? null_of(type) : cast_to(type, value);
  if (!query.grouped) {
    if (!query.limit && query.offset == 0) query.order.clear();
    const ExprPtr key = make_input(0, type);
    query = Query{.subquery = std::make_shared<Query>(std::move(query)),
                  .grouped = true,
                  .keys = {key},
                  .outputs = {{"value", key}}};
  }
  return {Subquery::Kind::List, std::make_shared<Query>(std::move(query))};
}

}  // namespace

bool ExpressionBinder::offers(const Node& name) const {
  const auto has_name = [&](const Alias& alias) {
    return name.qualifier.empty() && equal_ignoring_case(alias.name, name.text);
  };
  return scope_.offers(name) || std::ranges::any_of(aliases_, has_name);
}

// The same text gets the same Input, so that an expression matches its key in GROUP BY. Each `?`
// is a parameter of its own, though.
ExprPtr ExpressionBinder::input_for(const Node& node, Subquery subquery) {
  const Type type = subquery.query->outputs[0].expr->type;
  for (const auto& [known, input] : subqueries_) {
    if (known->kind == node.kind && known->text == node.text && input->type == type) return input;
  }
  std::vector<Subquery>& all = query_->state.subqueries;
  ExprPtr input = make_input(kFirstSubqueryInput + all.size(), type);
  all.push_back(std::move(subquery));
  if (node.text.find('?') == std::string::npos) subqueries_.push_back({&node, input});
  return input;
}

Operand ExpressionBinder::bind_subquery(const Node& node, std::span<const Operand> args,
                                        Context context) {
  if (query_ == nullptr)
    refuse_at(node.offset, "a subquery in LIMIT, OFFSET, VALUES or a table function");
  BindContext inner = *query_;
  inner.levels += context.levels;
  if (inner.levels > kMostSyntaxLevels) refuse_height(node.offset);
  BoundQuery bound;
  try {
    bound = bind_query(*node.query, inner);
  } catch (const UnknownName& unknown) {
    if (offers(unknown.name())) refuse_at(unknown.name().offset, "a correlated subquery");
    throw;
  }
  if (node.kind == Kind::Exists) return {input_for(node, existence_of(std::move(bound.query)))};

  const Type own = type_of_only_column(bound, node.offset);
  if (node.kind == Kind::Subquery) {
    const ExprPtr input = input_for(node, scalar_of(std::move(bound.query)));
    return {.expr = own.id == TypeId::Null ? null_of(own) : input,
            .origin = bound.schema[0].origin};
  }
  refuse_doubt(args[0].origin, node.offset);
  refuse_doubt(bound.schema[0].origin, node.offset);
  // DuckDB is stricter here than with a list: text is not cast to the other side's type.
  const std::array<Operand, 2> sides{{args[0], {null_of(own)}}};
  Type type = placed_at(node.offset, [&] { return common_type(sides, Meeting::Choice); });
  if (type.id == TypeId::Null) type = TypeId::Integer;
  // Not folded, since even NULL is not in an empty list.
  return {make_call(
      Op::In, TypeId::Boolean,
      {cast_to(type, args[0].expr), input_for(node, list_of(std::move(bound.query), type))})};
}

}  // namespace sluice::sql
