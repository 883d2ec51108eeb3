#include "sql/binder/plan_select.h"

#include <ranges>

#include <numeric>

#include "logical/columns.h"
#include "logical/idioms.h"

namespace sluice::sql {
namespace {

class SelectPlanner {
 public:
  SelectPlanner(const syntax::Select& select, BoundClauses clauses, SelectSource source,
                const BindContext& context)
      : select_(select),
        clauses_(std::move(clauses)),
        scope_(source.scope),
        expressions_(source.expressions),
        context_(context),
        ids_(context.state.ids),
        rows_(expressions_.subqueries(), std::move(source.plan), ids_) {}

  BoundQuery plan() && {
    number_rows(expressions_.row_number());
    filter(clauses_.where);
    group();
    filter(clauses_.having);
    add_windows();
    filter(clauses_.qualify);
    add_unnests();
    for (ExprPtr& output : clauses_.outputs) place(output);
    for (ExprPtr& key : clauses_.distinct_on) place(key);
    for (SortKey& key : clauses_.order) place(key.expr);
    if (select_.distinct) make_distinct();
    return {sort_and_limit(std::move(rows_.plan), std::move(clauses_.order), select_, context_),
            {},
            std::move(clauses_.outputs)};
  }

 private:
  void place(ExprPtr& expr) { expr = rows_.join(expr); }

  void number_rows(std::optional<logical::ColumnId> id) {
    if (id) rows_.plan = logical::number_rows(std::move(rows_.plan), {}, {}, *id);
  }

  void add_early_windows(std::span<const logical::Computed> keys) {
    logical::Window window{expressions_.take_early_windows()};
    if (window.windows.empty()) return;
    for (auto& [id, call] : window.windows) {
      for_window_exprs(call, [this](ExprPtr& expr) { place(expr); });
      if (call.kind != WindowCall::Kind::Holistic) continue;
      if (select_.grouping_sets.size() > 1)
        refuse_at(select_.offset,
                  "an aggregate that needs all of a group's values, such as string_agg or mode, "
                  "beside grouping sets");
      for (const logical::Computed& key : keys) call.partition.push_back(key.expr);
    }
    rows_.plan = logical::make_node(std::move(window), std::move(rows_.plan));
  }

  void filter(ExprPtr condition) {
    place(condition);
    rows_.plan = logical::make_filter(std::move(rows_.plan), conjuncts_of(condition));
  }

  [[nodiscard]] GroupingSets grouping_sets() const {
    GroupingSets result{select_.grouping_sets};
    for (std::vector<size_t>& set : result.sets) {
      for (size_t& key : set) key = clauses_.key_places[key];
    }
    if (result.sets.empty()) result.sets.push_back(clauses_.key_places);
    for (const GroupingCall& call : expressions_.grouping_calls()) {
      std::vector<size_t>& places = result.calls.emplace_back(call.id, 0).second;
      for (const ExprPtr& arg : call.args) {
        const std::optional<size_t> key = clauses_.keys.find(arg);
        if (!key) fail_at(ErrorKind::Binding, call.offset, "grouping takes only keys of GROUP BY");
        places.push_back(*key);
      }
    }
    return result;
  }

  void group() {
    logical::Aggregate aggregate{.aggregates = expressions_.take_aggregates()};
    const bool has_sets = !select_.grouping_sets.empty() || !expressions_.grouping_calls().empty();
    if (!select_.group_by && !select_.having && clauses_.keys.size() == 0 &&
        aggregate.aggregates.empty() && !has_sets)
      return;
    const logical::ColumnId first = ids_.take(clauses_.keys.size());
    for (const ExprPtr& key : clauses_.keys.all())
      aggregate.keys.push_back({first + aggregate.keys.size(), rows_.join(key)});
    for (logical::Aggregated& column : aggregate.aggregates) {
      for_aggregate_exprs(column.call, [this](ExprPtr& expr) { place(expr); });
      unnests_ |= column.call.is_list();
    }
    add_early_windows(aggregate.keys);
    rows_.plan =
        has_sets ? group_by_sets(std::move(rows_.plan), std::move(aggregate), grouping_sets(), ids_)
                 : logical::make_node(std::move(aggregate), std::move(rows_.plan));
    // Outside the keys and aggregates, random() draws for each group.
    const std::optional<logical::ColumnId> row = expressions_.row_number();
    const std::optional<logical::ColumnId> group = row ? std::optional(ids_.take()) : row;
    number_rows(group);
    rows_.rebase([this, first, row, group](const ExprPtr& expr) {
      ExprPtr grouped = over_groups(expr, clauses_.keys, first,
                                    [this](const Expr& input) { refuse_if_ungrouped(input); });
      if (!row) return grouped;
      return replace_inputs(grouped, [&](const Expr& input) {
        return input.index == *row ? make_input(*group, input.type) : nullptr;
      });
    });
  }

  void refuse_if_ungrouped(const Expr& input) const {
    if (!scope_.owns(input.index)) return;
    const ExpressionBinder::Mention& mention = expressions_.mention_of(input);
    fail_at(ErrorKind::Binding, mention.offset,
            "column \"{}\" must be in GROUP BY or inside an aggregate", mention.name);
  }

  void add_windows() {
    logical::Window window{expressions_.take_windows()};
    if (window.windows.empty() && select_.qualify)
      fail_at(ErrorKind::Binding, select_.qualify->offset, "QUALIFY needs a window function");
    if (window.windows.empty()) return;
    if (unnests_)
      refuse_at(select_.offset, "unnest of min(x, n) or max(x, n) beside a window function");
    for (logical::Windowed& column : window.windows)
      for_window_exprs(column.call, [this](ExprPtr& expr) { place(expr); });
    rows_.plan = logical::make_node(std::move(window), std::move(rows_.plan));
  }

  void add_unnests() {
    std::vector<logical::Unnest> by_depth;
    for (const auto& [list, depth] : expressions_.unnests()) {
      by_depth.resize(std::max(by_depth.size(), depth + 1));
      by_depth[depth].lists.push_back(list);
    }
    if (unnests_ && !by_depth.empty())
      refuse_at(select_.offset, "unnest of min(x, n) or max(x, n) beside that of another list");
    for (logical::Unnest& unnest : std::views::reverse(by_depth)) {
      for (logical::Computed& list : unnest.lists) place(list.expr);
      rows_.plan = logical::make_node(std::move(unnest), std::move(rows_.plan));
    }
  }

  // A grouping serves where the columns determine the order. Otherwise each first row is kept.
  void make_distinct() {
    std::vector<ExprPtr>& outputs = clauses_.outputs;
    ExprList keys;
    for (const ExprPtr& key : select_.distinct_on.empty() ? outputs : clauses_.distinct_on)
      keys.intern(key);
    const logical::ColumnId first = ids_.take(keys.size());
    const logical::ColumnSet own = logical::columns_of(*rows_.plan);
    bool is_determined = true;
    const auto over_keys = [&](const ExprPtr& expr) {
      return over_groups(expr, keys, first, [&](const Expr& input) {
        is_determined &= !logical::contains(own, input.index);
      });
    };
    std::vector<ExprPtr> grouped_outputs = outputs;
    std::vector<SortKey> grouped_order = clauses_.order;
    for (ExprPtr& output : grouped_outputs) output = over_keys(output);
    for (SortKey& key : grouped_order) key.expr = over_keys(key.expr);
    if (!is_determined) {
      rows_.plan =
          logical::limit_partitions(std::move(rows_.plan), keys.all(), clauses_.order, {1}, ids_);
      return;
    }
    logical::Aggregate groups;
    for (const ExprPtr& key : keys.all()) groups.keys.push_back({first + groups.keys.size(), key});
    rows_.plan = logical::make_node(std::move(groups), std::move(rows_.plan));
    outputs = std::move(grouped_outputs);
    clauses_.order = std::move(grouped_order);
  }

  const syntax::Select& select_;
  BoundClauses clauses_;
  const Scope& scope_;
  ExpressionBinder& expressions_;
  const BindContext& context_;
  logical::ColumnIds& ids_;
  SubqueryJoiner rows_;
  bool unnests_ = false;
};

}  // namespace

BoundQuery plan_select(const syntax::Select& select, BoundClauses clauses, SelectSource source,
                       const BindContext& context) {
  return SelectPlanner(select, std::move(clauses), std::move(source), context).plan();
}

}  // namespace sluice::sql
