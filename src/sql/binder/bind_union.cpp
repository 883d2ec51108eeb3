#include <algorithm>
#include <array>

#include "sql/binder/binder.h"
#include "sql/binder/calls/build.h"
#include "sql/binder/calls/coercion.h"
#include "sql/binder/origins.h"
#include "sql/diagnostics.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

std::vector<BoundQuery> bind_branches(const syntax::Select& select, const BindContext& context) {
  std::vector<BoundQuery> branches;
  for (const std::unique_ptr<syntax::Select>& branch : select.from.branches) {
    const Schema& schema = branches.emplace_back(bind_query(*branch, context)).schema;
    if (const size_t width = branches.front().schema.size(); schema.size() != width) {
      fail_at(ErrorKind::Binding, branch->offset,
              "this side of UNION ALL has {} columns, but the first has {}", schema.size(), width);
    }
    for (const Field& field : schema) require_readable(field, branch->offset);
  }
  return branches;
}

// A union asks less than CASE does: anything becomes text, and a boolean becomes any number.
Type type_of_column(const syntax::Select& select, std::span<const BoundQuery> branches,
                    size_t column) {
  const auto is_text = [&](const BoundQuery& branch) {
    return branch.schema[column].type.id == TypeId::Text;
  };
  if (std::ranges::any_of(branches, is_text)) return TypeId::Text;
  Type so_far;
  for (size_t index = 0; index < branches.size(); ++index) {
    const Type next = branches[index].schema[column].type;
    const bool has_truth = so_far.id == TypeId::Boolean || next.id == TypeId::Boolean;
    const bool has_number = so_far.is_numeric() || next.is_numeric();
    const std::array<Operand, 2> pair{{{null_of(so_far)}, {null_of(next)}}};
    so_far = placed_at(select.from.branches[index]->offset, [&] {
      return common_type(pair, has_truth && has_number ? Meeting::Equality : Meeting::Choice);
    });
  }
  return so_far;
}

// Doubt in any branch stays. How dates were written does if all agree.
OriginPtr origin_of_column(std::span<const BoundQuery> branches, size_t column) {
  const OriginPtr& first = branches.front().schema[column].origin;
  bool all_agree = first != nullptr;
  for (const BoundQuery& branch : branches) {
    const OriginPtr& own = branch.schema[column].origin;
    if (is_doubtful(own)) return own;
    all_agree = all_agree && own && own->format == first->format;
  }
  return all_agree ? first : nullptr;
}

// A position, or a name from the first branch that has it.
size_t sorted_column(const syntax::Node& key, std::span<const BoundQuery> branches) {
  if (const auto position = bind_position(key, branches.front().schema.size())) return *position;
  if (key.kind == syntax::Kind::Column && key.qualifier.empty()) {
    for (const BoundQuery& branch : branches) {
      for (size_t column = 0; column < branch.schema.size(); ++column) {
        if (equal_ignoring_case(branch.schema[column].name, key.text)) return column;
      }
    }
  }
  refuse_at(key.offset, "ordering a UNION ALL by anything but a column's name or position");
}

void bind_order(const syntax::Select& select, std::span<const BoundQuery> branches, Query& query) {
  for (const syntax::Ordering& ordering : select.order_by) {
    std::span<const Output> keys = query.outputs;
    if (ordering.expr) keys = keys.subspan(sorted_column(*ordering.expr, branches), 1);
    for (const Output& key : keys) {
      refuse_doubt(key.origin, select.offset);
      query.order.push_back({key.expr, ordering.descending, ordering.nulls_first});
    }
  }
}

}  // namespace

BoundQuery bind_union(const syntax::Select& select, const BindContext& context) {
  std::vector<BoundQuery> branches = bind_branches(select, context);
  BoundQuery bound{.schema = branches.front().schema};
  bound.extents.resize(bound.schema.size());
  for (size_t column = 0; column < bound.schema.size(); ++column) {
    Field& field = bound.schema[column];
    field.type = type_of_column(select, branches, column);
    field.origin = origin_of_column(branches, column);
    const Type type = typed(null_of(field.type))->type;
    bound.query.outputs.push_back({field.name, make_input(column, type), field.origin});
    for (BoundQuery& branch : branches) {
      ExprPtr& value = branch.query.outputs[column].expr;
      value = branch.schema[column].type.id == TypeId::Null ? null_of(type) : cast_to(type, value);
    }
  }
  bind_order(select, branches, bound.query);
  bind_slice(select, context.parameters, bound.query);
  for (BoundQuery& branch : branches)
    bound.query.branches.push_back(std::make_shared<Query>(std::move(branch.query)));
  return bound;
}

}  // namespace sluice::sql
