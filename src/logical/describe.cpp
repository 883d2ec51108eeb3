#include "logical/describe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "function/rewrite.h"
#include "function/spelling.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "text/characters.h"

namespace sluice::logical {
namespace {

// Names are made of names, so they could double at each operator.
std::string shortened(std::string text, size_t most) {
  if (text.size() <= most) return text;
  while (text::is_continuation(text[most])) --most;
  return text.substr(0, most) + "...";
}

std::string describe_limit(const Limit& limit) {
  if (limit.late_count || limit.late_offset) return "Limit by a subquery";
  const std::string count = limit.count ? std::to_string(*limit.count) : "all";
  return limit.offset == 0 ? "Limit " + count
                           : fmt::format("Limit {} offset {}", count, limit.offset);
}

}  // namespace

Describer::Describer(const Plan& plan) {
  const auto for_all = [&plan](const std::function<void(const Node&)>& visit) {
    for (const CtePtr& cte : ctes_of(plan)) for_nodes(std::as_const(*cte->plan), visit);
    for (const Subquery& subquery : plan.subqueries) {
      if (subquery.plan) for_nodes(std::as_const(*subquery.plan), visit);
    }
    for_nodes(std::as_const(*plan.root), visit);
  };
  for_all([this](const Node& node) {
    if (const auto* const scan = node.as<Scan>()) {
      for (const size_t column : scan->columns)
        ++tables_with_[scan->table->fields().columns()[column].name];
    }
  });
  for_all([this](const Node& node) { name_columns(node); });
}

void Describer::name(ColumnId id, std::string text) {
  constexpr size_t kLongestName = 60;
  names_[id] = shortened(std::move(text), kLongestName);
}

void Describer::name_columns(const Node& node) {
  const auto computed = [this](const std::vector<Computed>& columns) {
    for (const Computed& column : columns) name(column.id, spell(column.expr));
  };
  const auto as_first_branch = [this](const UnionAll& all) {
    for (size_t at = 0; at < all.columns.size(); ++at)
      name(all.columns[at].id, spell(all.branches.front()[at]));
  };
  const Overloaded by_kind{[&](const Scan& scan) {
                             for (const size_t column : scan.columns) {
                               const std::string& own = scan.table->fields().columns()[column].name;
                               names_[scan.first + column] =
                                   tables_with_[own] > 1 ? scan.alias + '.' + own : own;
                             }
                           },
                           [&](const Project& project) { computed(project.columns); },
                           [&](const CteRef& ref) { computed(ref.columns); },
                           [&](const Aggregate& aggregate) {
                             computed(aggregate.keys);
                             for (const Aggregated& column : aggregate.aggregates)
                               name(column.id, spell(column.call));
                           },
                           [&](const Window& window) {
                             for (const Windowed& column : window.windows)
                               name(column.id, spell(column.call));
                           },
                           [&](const Unnest& unnest) {
                             for (const Computed& list : unnest.lists)
                               name(list.id, "unnest(" + spell(list.expr) + ")");
                           },
                           [&](const Join& join) {
                             if (join.kind == JoinKind::Mark) name(join.mark, "mark");
                           },
                           [&](const UnionAll& all) { as_first_branch(all); },
                           [&](const Recursion& recursion) { as_first_branch(recursion.rows); },
                           [](const auto&) {}};
  std::visit(by_kind, node.op);
}

std::string Describer::name_of(ColumnId id) const {
  if (id >= kFirstSubqueryValue) return fmt::format("subquery{}", id - kFirstSubqueryValue + 1);
  const auto found = names_.find(id);
  return found != names_.end() ? found->second : fmt::format("column{}", id);
}

std::string Describer::spell(const ExprPtr& expr) const {
  if (expr->op == Op::Input) return name_of(expr->index);
  Schema inputs;
  const ExprPtr numbered = replace_inputs(expr, [&](const Expr& input) {
    inputs.push_back({name_of(input.index), input.type});
    return make_input(inputs.size() - 1, input.type);
  });
  return sluice::spell(*numbered, inputs);
}

std::string Describer::spell(std::span<const ExprPtr> exprs, std::string_view between) const {
  std::vector<std::string> texts;
  for (const ExprPtr& expr : exprs) texts.push_back(spell(expr));
  return fmt::to_string(fmt::join(texts, between));
}

std::string Describer::spell(const AggregateCall& call) const {
  // In the order of `AggregateKind`.
  constexpr std::array kNames = {
      "count",   "sum",      "avg",           "min",     "max",      "quantile", "min",
      "max",     "arg_min",  "arg_max",       "squares", "products", "variance", "stddev",
      "covar",   "corr",     "quantile_disc", "mode",    "mad",      "entropy",  "string_agg",
      "product", "skewness", "kurtosis",      "bit_and", "bit_or",   "bit_xor"};
  return fmt::format("{}({}{})", kNames.at(static_cast<size_t>(call.kind)),
                     call.distinct ? "DISTINCT " : "", call.argument ? spell(call.argument) : "*");
}

std::string Describer::spell(const WindowCall& call) const {
  // In the order of `WindowCall::Kind`.
  constexpr std::array kNames = {"row_number", "rank", "dense_rank", "percent_rank", "cume_dist",
                                 "ntile",      "lag",  "lead",       "nth_value",    "last_value"};
  if (call.kind >= WindowCall::Kind::Aggregate) return spell(call.call) + " OVER (...)";
  return fmt::format("{}({})", kNames.at(static_cast<size_t>(call.kind)),
                     call.call.argument ? spell(call.call.argument) : "");
}

std::string Describer::new_columns(const Node& node) const {
  std::vector<std::string> names;
  for_new_columns(node, [&](ColumnId id, Type) { names.push_back(name_of(id)); });
  return fmt::to_string(fmt::join(names, ", "));
}

std::string Describer::describe(const Join& join) const {
  // In the order of `JoinKind`.
  constexpr std::array kNames = {"Inner", "Left", "Right", "Full", "Single",
                                 "ASOF",  "Semi", "Anti",  "Mark"};
  std::vector<ExprPtr> conditions = join.conditions;
  if (join.test) conditions.push_back(as_condition(*join.test));
  if (conditions.empty() && join.kind == JoinKind::Inner) return "Cross join";
  return fmt::format("{} join{}{}", kNames.at(static_cast<size_t>(join.kind)),
                     conditions.empty() ? "" : " on ", spell(conditions, " AND "));
}

std::string Describer::describe(const Node& node) const {
  constexpr size_t kLongestLine = 160;
  const Overloaded by_kind{
      [&](const Scan& scan) {
        if (scan.name.empty()) return std::string("One row");
        return "Scan " + scan.name + (scan.alias == scan.name ? "" : " AS " + scan.alias);
      },
      [&](const Filter& filter) { return "Filter " + spell(filter.conditions, " AND "); },
      [&](const Project&) { return "Project " + new_columns(node); },
      [&](const Join& join) { return describe(join); },
      [&](const Aggregate&) { return "Aggregate " + new_columns(node); },
      [&](const Window&) { return "Window " + new_columns(node); },
      [&](const Unnest&) { return "Unnest " + new_columns(node); },
      [&](const Sort& sort) {
        std::vector<std::string> keys;
        for (const SortKey& key : sort.keys)
          keys.push_back(spell(key.expr) + (key.descending ? " DESC" : ""));
        return fmt::format("Sort {}", fmt::join(keys, ", "));
      },
      [&](const Limit& limit) { return describe_limit(limit); },
      [&](const UnionAll&) { return std::string("Union all"); },
      [&](const Recursion&) { return std::string("Recursion"); },
      [&](const WorkingTable&) { return std::string("Working table"); },
      [&](const CteRef& ref) { return "Read " + ref.cte->name; }};
  return shortened(std::visit(by_kind, node.op), kLongestLine);
}

}  // namespace sluice::logical
