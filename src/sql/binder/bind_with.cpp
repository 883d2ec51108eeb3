#include <unordered_set>

#include "sql/binder/binder.h"
#include "sql/binder/calls/type_rules.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

// Its columns have consecutive ids from `first`.
BoundQuery query_over(logical::NodePtr plan, const Schema& schema, logical::ColumnId first) {
  BoundQuery bound{std::move(plan), schema};
  for (const Field& field : schema) {
    const bool is_null = field.type.id == TypeId::Null && field.unsupported.empty();
    bound.outputs.push_back(is_null ? null_of(TypeId::Integer) : make_input(first, field.type));
    ++first;
  }
  return bound;
}

BoundQuery read_working_table(Recursing& recursing, BindState& state) {
  recursing.is_read = true;
  const Schema& schema = recursing.schema.value();
  const logical::ColumnId first = state.ids.take(schema.size());
  logical::WorkingTable table{recursing.name};
  for (const Field& field : schema)
    table.columns.push_back({first + table.columns.size(), field.type});
  return query_over(logical::make_node(std::move(table)), schema, first);
}

// It sees only the tables before it, and the queries around its WITH.
WithClause::Bound bind_definition(const VisibleTables& level, size_t index, BindContext context) {
  const syntax::CommonTable& table = level.clause->tables[index];
  Recursing recursing{table, context.state.ids.take()};
  Recursing* const self = table.may_recurse ? &recursing : nullptr;
  const VisibleTables earlier{level.clause, index, level.outer, self};
  context.with = &earlier;
  context.outer = level.clause->outer;
  BoundQuery query = bind_query(*table.query, context, self);
  rename_columns(query.schema, table.alias.columns);
  logical::SharedRows rows(std::move(query.plan), std::move(query.outputs), table.alias.name.text,
                           context.state.ids);
  if (table.hint.starts_with("MATERIALIZED")) rows.require_materializing();
  return {std::move(rows), std::move(query.schema)};
}

}  // namespace

std::optional<BoundQuery> bind_common_table(const syntax::Name& name, BindContext context) {
  const auto has_name = [&](const syntax::CommonTable& table) {
    return equal_ignoring_case(table.alias.name.text, name.text);
  };
  for (const VisibleTables* level = context.with; level != nullptr; level = level->outer) {
    if (level->recursing != nullptr && level->recursing->schema &&
        has_name(level->recursing->table))
      return read_working_table(*level->recursing, context.state);
    const auto tables = level->clause->tables.first(level->count);
    const auto index = static_cast<size_t>(std::ranges::find_if(tables, has_name) - tables.begin());
    if (index == tables.size()) continue;
    std::optional<WithClause::Bound>& bound = level->clause->bound[index];
    if (!bound) bound = bind_definition(*level, index, context);
    const logical::ColumnId first = context.state.ids.take(bound->schema.size());
    return query_over(bound->rows.read(first, context.state.ids), bound->schema, first);
  }
  return std::nullopt;
}

void check_distinct_names(std::span<const syntax::CommonTable> tables) {
  std::unordered_set<std::string> names;
  for (const syntax::CommonTable& table : tables) {
    const syntax::Name& name = table.alias.name;
    if (!names.insert(fold_name(name.text)).second)
      fail_at(ErrorKind::Binding, name.offset, "WITH defines \"{}\" twice", name.text);
  }
}

}  // namespace sluice::sql
