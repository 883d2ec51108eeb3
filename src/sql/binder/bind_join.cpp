#include "function/rewrite.h"
#include "logical/columns.h"
#include "logical/idioms.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"

namespace sluice::sql {
namespace {

using logical::JoinKind;

JoinKind kind_of(const syntax::Joined& joined) {
  if (joined.is_asof) return JoinKind::AsOf;
  switch (joined.kind) {
    case syntax::Joined::Kind::Left: return JoinKind::Left;
    case syntax::Joined::Kind::Right: return JoinKind::Right;
    case syntax::Joined::Kind::Positional:
    case syntax::Joined::Kind::Full: return JoinKind::Full;
    case syntax::Joined::Kind::Semi: return JoinKind::Semi;
    case syntax::Joined::Kind::Anti: return JoinKind::Anti;
    default: return JoinKind::Inner;
  }
}

// Joins one more source to those before it.
class JoinBinder {
 public:
  JoinBinder(Relation left, const syntax::Joined& joined, const BindContext& context)
      : joined_(joined),
        context_(context),
        offset_(joined.source.name.offset),
        left_(std::move(left)),
        join_{kind_of(joined)} {}

  Relation bind() && {
    bind_right();
    if (joined_.on) bind_on(*joined_.on);
    bind_using(joined_.is_natural ? common_names() : joined_.shared);
    if (joined_.is_asof) find_asof_test();
    const ExprPtr position =
        joined_.kind == syntax::Joined::Kind::Positional ? match_positions() : nullptr;
    if (join_.has_right_columns()) left_.scope.append(std::move(right_.scope));
    logical::NodePtr plan;
    if (logical::NodePtr* const row = only_row_of_unnest()) {
      *row = std::move(left_.plan);
      plan = logical::make_filter(std::move(right_.plan), std::move(join_.conditions));
    } else {
      plan = logical::make_node(std::move(join_), std::move(left_.plan), std::move(right_.plan));
    }
    if (position) plan = logical::make_node(logical::Sort{{{position}}}, std::move(plan));
    plan = logical::make_filter(std::move(plan), std::move(after_));
    return {logical::make_project(std::move(plan), std::move(merged_)), std::move(left_.scope)};
  }

 private:
  [[nodiscard]] logical::ColumnIds& ids() const { return context_.state.ids; }

  // Where the right side only unnests what it reads of the left, that can take the place of its one
  // row, and there is no join.
  [[nodiscard]] logical::NodePtr* only_row_of_unnest() {
    if (join_.kind != JoinKind::Inner || !join_.is_dependent) return nullptr;
    logical::NodePtr* node = &right_.plan;
    while ((*node)->is<logical::Project>() || (*node)->is<logical::Unnest>())
      node = &(*node)->inputs.front();
    const auto* const scan = (*node)->as<logical::Scan>();
    return scan != nullptr && scan->name.empty() ? node : nullptr;
  }

  void bind_right() {
    ExpressionBinder before(left_.scope, context_.parameters, &context_);
    Enclosing enclosing{before};
    BindContext lateral = context_;
    lateral.outer = &enclosing;
    right_ = bind_source(joined_.source, lateral);
    if (enclosing.uses.has_aggregate)
      fail_at(ErrorKind::Binding, offset_, "a LATERAL source cannot aggregate those before it");
    if (enclosing.uses.has_column) make_dependent();
  }

  // Returns the number of a joined row.
  ExprPtr match_positions() {
    std::vector<Operand> numbers;
    for (Relation* const side : {&left_, &right_}) {
      numbers.push_back({make_input(ids().take(), TypeId::BigInt)});
      side->plan = logical::number_rows(std::move(side->plan), {}, {}, numbers.back().expr->index);
    }
    join_.conditions.push_back(comparison("=", numbers[0], numbers[1]));
    return choice(Op::Coalesce, numbers);
  }

  void make_dependent() {
    if (join_.pads(0) || joined_.is_asof) {
      fail_at(ErrorKind::Binding, offset_,
              "this source reads the one before it, so it cannot be in a right, full or ASOF join");
    }
    join_.is_dependent = true;
  }

  void bind_on(const syntax::Node& on) {
    Scope both = left_.scope;
    both.append(right_.scope);
    ExpressionBinder binder(both, context_.parameters, &context_);
    const Term term = binder.bind(on);
    forbid_aggregate(term, on, "ON");
    const ExprPtr condition = placed_at(on.offset, [&] { return as_filter(term.value.expr); });
    join_.conditions = conjuncts_of(condition);
    for (const PendingSubquery& subquery : binder.subqueries()) {
      const ExprPtr value = join_subquery(subquery, binder.subqueries());
      for (ExprPtr& each : join_.conditions) {
        each = replace_inputs(
            each, [&](const Expr& input) { return input.index == subquery.id ? value : nullptr; });
      }
    }
  }

  // To the side that it reads. If that is both, the right one comes to depend on the left.
  ExprPtr join_subquery(const PendingSubquery& subquery, std::span<const PendingSubquery> all) {
    const logical::ColumnSet read = subquery.columns_read(all);
    const bool reads_left = !logical::common(read, logical::columns_of(*left_.plan)).empty();
    const bool reads_right = !logical::common(read, logical::columns_of(*right_.plan)).empty();
    if (reads_left && reads_right) {
      if (join_.pads(0) || joined_.is_asof)
        refuse_at(offset_, "a subquery that reads both sides of a right, full or ASOF join");
      join_.is_dependent = true;
    }
    logical::NodePtr& side = reads_right ? right_.plan : left_.plan;
    SubqueryJoiner joiner(all, std::move(side), ids());
    ExprPtr value = joiner.join(make_input(subquery.id, subquery.type()));
    side = std::move(joiner.plan);
    return value;
  }

  [[nodiscard]] std::vector<syntax::Name> common_names() const {
    std::vector<syntax::Name> names;
    for (const Scope::Entry& column : left_.scope.columns_of({syntax::Kind::Star, offset_})) {
      if (right_.scope.find({syntax::Kind::Column, offset_, column.field->name}))
        names.push_back({column.field->name, offset_});
    }
    if (names.empty())
      fail_at(ErrorKind::Binding, offset_,
              "the sides of this NATURAL join have no column in common");
    return names;
  }

  [[nodiscard]] Operand shared_column(const syntax::Node& column, const Scope& scope) const {
    if (!scope.find(column)) {
      fail_at(ErrorKind::Binding, column.offset, "column \"{}\" is not on both sides of the join",
              column.text);
    }
    Operand value = ExpressionBinder(scope, context_.parameters).bind(column).value;
    refuse_doubt(value.origin, column.offset);
    return value;
  }

  void bind_using(std::span<const syntax::Name> names) {
    std::vector<std::string> seen;
    for (const syntax::Name& name : names) {
      if (std::ranges::count(seen, fold_name(name.text)) != 0) continue;
      seen.push_back(fold_name(name.text));
      const syntax::Node column{syntax::Kind::Column, name.offset, name.text};
      const std::array sides = {shared_column(column, left_.scope),
                                shared_column(column, right_.scope)};
      const bool is_nearest = joined_.is_asof && &name == &names.back();
      join_.conditions.push_back(placed_at(
          name.offset, [&] { return comparison(is_nearest ? ">=" : "=", sides[0], sides[1]); }));
      if (join_.pads(0)) merge(column, sides);
      right_.scope.hide(column);
    }
  }

  // The left column may be missing, so the bare name needs a column of its own.
  void merge(const syntax::Node& column, std::span<const Operand> sides) {
    const Scope& named = join_.kind == JoinKind::Full ? left_.scope : right_.scope;
    // As in DuckDB, its type holds those of every column that it stands for.
    std::vector<Operand> all(sides.begin(), sides.end());
    for (const Scope* const scope : {&left_.scope, &right_.scope}) {
      for (const Type type : scope->types_named(column.text)) all.push_back({null_of(type)});
    }
    const ExprPtr value = join_.kind == JoinKind::Full
                              ? placed_at(column.offset, [&] { return choice(Op::Coalesce, all); })
                              : sides[1].expr;
    if (value->op != Op::Input) merged_.push_back({ids().take(), typed(value)});
    left_.scope.redirect(column, {named.find(column).value().field->name, typed(value)->type},
                         value->op == Op::Input ? value->index : merged_.back().id);
  }

  void find_asof_test() {
    const logical::ColumnSet left = logical::columns_of(*left_.plan);
    const logical::ColumnSet right = logical::columns_of(*right_.plan);
    std::erase_if(join_.conditions, [&](const ExprPtr& condition) {
      const std::optional<logical::Comparison> test =
          logical::as_comparison(condition, left, right);
      if (!test || logical::is_equality(*test)) return false;
      if (join_.test)
        fail_at(ErrorKind::Binding, offset_, "an ASOF join takes only one inequality");
      join_.test = test;
      return true;
    });
    if (!join_.test)
      fail_at(ErrorKind::Binding, offset_, "an ASOF join needs an inequality between its sides");
    if (joined_.kind == syntax::Joined::Kind::Left) return;
    const logical::Computed matched{ids().take(), truth_of(true)};
    right_.plan = logical::make_project(std::move(right_.plan), {matched});
    after_.push_back(matched.input());
  }

  const syntax::Joined& joined_;
  const BindContext& context_;
  size_t offset_;
  Relation left_;
  Relation right_;
  logical::Join join_;
  std::vector<ExprPtr> after_;
  std::vector<logical::Computed> merged_;
};

}  // namespace

Relation bind_join(const syntax::Source& join, const BindContext& context) {
  Relation all = bind_source(join.joined.front().source, context);
  for (const syntax::Joined& joined : std::span(join.joined).subspan(1))
    all = JoinBinder(std::move(all), joined, context).bind();
  if (join.alias.name.text.empty()) return all;
  BoundQuery query{std::move(all.plan)};
  for (const Scope::Entry& column : all.scope.columns_of({syntax::Kind::Star})) {
    query.schema.push_back(*column.field);
    query.outputs.push_back(make_input(column.id, column.field->type));
  }
  return as_relation(std::move(query), join.alias.name.text, join.alias.columns, context.state);
}

}  // namespace sluice::sql
