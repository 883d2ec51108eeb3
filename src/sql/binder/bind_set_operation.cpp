#include "logical/idioms.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/default_name.h"
#include "sql/binder/origins.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using SetKind = syntax::SetOperator::Kind;

struct Branch {
  BoundQuery query;
  size_t offset = 0;
};

std::string words_of(syntax::SetOperator op) {
  constexpr std::array kWords = {"UNION", "INTERSECT", "EXCEPT"};
  return std::string(kWords.at(static_cast<size_t>(op.kind))) + (op.all ? " ALL" : "");
}

// Gives each branch every branch's columns, in the order of their first mention.
void align_by_name(std::span<Branch> branches) {
  Schema all;
  std::unordered_map<std::string, size_t> places;
  for (const Branch& branch : branches) {
    for (const Field& field : branch.query.schema) {
      if (places.emplace(fold_name(field.name), all.size()).second) all.push_back({field.name});
    }
  }
  for (auto& [query, offset] : branches) {
    const Schema own = std::exchange(query.schema, all);
    const std::vector<ExprPtr> outputs =
        std::exchange(query.outputs, std::vector<ExprPtr>(all.size()));
    for (size_t column = 0; column < own.size(); ++column) {
      const size_t place = places.at(fold_name(own[column].name));
      if (query.outputs[place]) {
        fail_at(ErrorKind::Binding, offset, "this side of UNION BY NAME has two columns \"{}\"",
                own[column].name);
      }
      query.schema[place] = own[column];
      query.outputs[place] = outputs[column];
    }
  }
}

void check_width(const Branch& branch, size_t width, syntax::SetOperator op) {
  if (branch.query.schema.size() == width) return;
  fail_at(ErrorKind::Binding, branch.offset, "this side of {} has {} columns, but the first has {}",
          words_of(op), branch.query.schema.size(), width);
}

// A union asks less than CASE does: anything becomes text, and a boolean becomes any number.
Type type_of_column(std::span<const Branch> branches, size_t column) {
  const auto is_text = [&](const Branch& branch) {
    return branch.query.schema[column].type.id == TypeId::Text;
  };
  if (std::ranges::any_of(branches, is_text)) return TypeId::Text;
  Type so_far;
  for (const Branch& branch : branches) {
    const Type next = branch.query.schema[column].type;
    const bool has_truth = so_far.id == TypeId::Boolean || next.id == TypeId::Boolean;
    const bool has_number = so_far.is_numeric() || next.is_numeric();
    const std::array<Operand, 2> pair{{{null_of(so_far)}, {null_of(next)}}};
    so_far = placed_at(branch.offset, [&] {
      return common_type(pair, has_truth && has_number ? Meeting::Equality : Meeting::Choice);
    });
  }
  return so_far;
}

// Doubt in any branch stays. How dates were written does if all agree.
OriginPtr origin_of_column(std::span<const Branch> branches, size_t column) {
  const OriginPtr& first = branches.front().query.schema[column].origin;
  bool all_agree = first != nullptr;
  for (const Branch& branch : branches) {
    const OriginPtr& own = branch.query.schema[column].origin;
    if (is_doubtful(own)) return own;
    all_agree = all_agree && own && own->format == first->format;
  }
  return all_agree ? first : nullptr;
}

void cast_outputs(Branch& branch, const Schema& schema) {
  for (size_t column = 0; column < schema.size(); ++column) {
    const Type type = typed(null_of(schema[column].type))->type;
    ExprPtr& value = branch.query.outputs[column];
    value = branch.query.schema[column].type.id == TypeId::Null
                ? null_of(type)
                : placed_at(branch.offset, [&] { return cast_to(type, value); });
  }
}

// Casts the branches to it too.
Schema common_schema(std::span<Branch> branches, syntax::SetOperator op) {
  if (op.by_name) align_by_name(branches);
  Schema schema = branches.front().query.schema;
  for (const Branch& branch : branches) check_width(branch, schema.size(), op);
  for (size_t column = 0; column < schema.size(); ++column) {
    schema[column].type = type_of_column(branches, column);
    schema[column].origin = origin_of_column(branches, column);
  }
  for (Branch& branch : branches) cast_outputs(branch, schema);
  return schema;
}

BoundQuery concatenate(std::span<Branch> branches, Schema schema, logical::ColumnIds& ids) {
  logical::UnionAll all;
  BoundQuery bound{logical::make_node({}), std::move(schema)};
  for (const ExprPtr& output : branches.front().query.outputs) {
    all.columns.push_back({ids.take(), output->type});
    bound.outputs.push_back(all.columns.back().input());
  }
  for (Branch& branch : branches) {
    all.branches.push_back(std::move(branch.query.outputs));
    bound.plan->inputs.push_back(std::move(branch.query.plan));
  }
  bound.plan->op = std::move(all);
  return bound;
}

// INTERSECT and EXCEPT. With ALL, the n-th copy of a row matches only the n-th on the other side.
BoundQuery match(std::span<Branch> sides, syntax::SetOperator op, Schema schema,
                 logical::ColumnIds& ids) {
  BoundQuery& left = sides[0].query;
  BoundQuery& right = sides[1].query;
  const auto number_copies = [&ids](BoundQuery& side) {
    const logical::ColumnId number = ids.take();
    side.plan = logical::number_rows(std::move(side.plan), side.outputs, {}, number);
    side.outputs.push_back(make_input(number, TypeId::BigInt));
  };
  if (op.all) {
    number_copies(left);
    number_copies(right);
  } else {
    left.plan = logical::make_distinct(std::move(left.plan), left.outputs, ids);
  }
  const logical::Join join{
      op.kind == SetKind::Intersect ? logical::JoinKind::Semi : logical::JoinKind::Anti,
      logical::not_distinct(left.outputs, right.outputs)};
  left.outputs.resize(schema.size());
  return {logical::make_node(join, std::move(left.plan), std::move(right.plan)), std::move(schema),
          std::move(left.outputs)};
}

BoundQuery combine(std::span<Branch> branches, syntax::SetOperator op, logical::ColumnIds& ids) {
  if (branches.size() == 1) return std::move(branches.front().query);
  Schema schema = common_schema(branches, op);
  if (op.kind != SetKind::Union) return match(branches, op, std::move(schema), ids);
  BoundQuery bound = concatenate(branches, std::move(schema), ids);
  if (!op.all) bound.plan = logical::make_distinct(std::move(bound.plan), bound.outputs, ids);
  return bound;
}

// The branches so far become the one that a recursion starts from, and give it its types.
void start_recursion(std::vector<Branch>& branches, syntax::SetOperator op, Recursing& recursing,
                     logical::ColumnIds& ids) {
  branches.front().query = combine(branches, op, ids);
  branches.resize(1);
  Schema schema = branches.front().query.schema;
  for (size_t column = 0; column < schema.size(); ++column)
    schema[column].type = branches.front().query.outputs[column]->type;
  rename_columns(schema, recursing.table.alias.columns);
  recursing.schema = std::move(schema);
}

BoundQuery recurse(std::span<Branch> branches, syntax::SetOperator op, const Recursing& recursing,
                   logical::ColumnIds& ids) {
  const Schema& schema = recursing.schema.value();
  check_width(branches[1], schema.size(), op);
  cast_outputs(branches[1], schema);
  BoundQuery bound = concatenate(branches, schema, ids);
  bound.plan->op =
      logical::Recursion{recursing.name, *bound.plan->as<logical::UnionAll>(), !op.all};
  return bound;
}

// A position, or a name from the first branch that has it.
size_t sorted_column(const syntax::Node& key, const Schema& schema,
                     std::span<const Schema> branches) {
  if (const auto position = bind_position(key, schema.size())) return *position;
  const std::string name = key.kind == syntax::Kind::Column ? key.text : default_name(key);
  for (const Schema& own : branches.empty() ? std::span(&schema, 1) : branches) {
    for (size_t column = 0; column < own.size(); ++column) {
      if (equal_ignoring_case(own[column].name, name)) return column;
    }
  }
  fail_at(ErrorKind::Binding, key.offset,
          "a set operation can be ordered only by one of its columns");
}

std::vector<SortKey> order_of(const syntax::Select& select, const BoundQuery& bound,
                              std::span<const Schema> branches) {
  std::vector<SortKey> order;
  for (const syntax::Ordering& ordering : select.order_by) {
    const size_t first = ordering.expr ? sorted_column(*ordering.expr, bound.schema, branches) : 0;
    const size_t end = ordering.expr ? first + 1 : bound.outputs.size();
    for (size_t column = first; column < end; ++column) {
      refuse_doubt(bound.schema[column].origin, select.offset);
      order.push_back({bound.outputs[column], ordering.descending, ordering.nulls_first});
    }
  }
  return order;
}

}  // namespace

BoundQuery bind_set_operation(const syntax::Select& select, const BindContext& context,
                              Recursing* recursing) {
  const syntax::SetOperator op = select.from.set_operator;
  logical::ColumnIds& ids = context.state.ids;
  if (op.kind != SetKind::Union || op.by_name) recursing = nullptr;
  std::vector<Branch> branches;
  std::vector<Schema> names;
  for (const std::unique_ptr<syntax::Select>& branch : select.from.branches) {
    if (recursing != nullptr && branch == select.from.branches.back())
      start_recursion(branches, op, *recursing, ids);
    branches.push_back({bind_query(*branch, context), branch->offset});
    for (const Field& field : branches.back().query.schema) require_readable(field, branch->offset);
    if (!select.order_by.empty() && !op.by_name) names.push_back(branches.back().query.schema);
  }
  BoundQuery bound = recursing != nullptr && recursing->is_read
                         ? recurse(branches, op, *recursing, ids)
                         : combine(branches, op, ids);
  std::vector<SortKey> order = order_of(select, bound, names);
  bound.plan = sort_and_limit(std::move(bound.plan), std::move(order), select, context);
  return bound;
}

}  // namespace sluice::sql
