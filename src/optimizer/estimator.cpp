#include "optimizer/estimator.h"

#include <cmath>

#include "logical/columns.h"
#include "logical/walk.h"

namespace sluice::optimizer {
namespace {

using logical::JoinKind;

// The usual guess for a range, and for anything else unknown.
constexpr double kUnknownShare = 1.0 / 3;

}  // namespace

// Keys are drawn from the smallest set of values, as a fact table's dates are from a calendar's,
// unless a side has more different ones left than that.
double share_equal(std::span<const KeyEstimate> keys) {
  double domain = keys.front().column.distinct;
  for (const KeyEstimate& key : keys) domain = std::min(domain, key.column.distinct);
  double share = 1;
  double fewest = HUGE_VAL;
  for (const KeyEstimate& key : keys) {
    const double values = std::max(domain, std::min(key.column.distinct, key.rows));
    share /= values;
    fewest = std::min(fewest, values);
  }
  return share * fewest;
}

double correct_for_compound_key(std::span<const std::array<KeyEstimate, 2>> keys) {
  double product = 1;
  double most = 1;
  std::array<double, 2> rows = {1, 1};
  for (const std::array<KeyEstimate, 2>& pair : keys) {
    product /= share_equal(pair);
    most = std::max(most, 1 / share_equal(pair));
    rows = {std::max(rows[0], pair[0].column.rows), std::max(rows[1], pair[1].column.rows)};
  }
  return product / std::clamp(std::min(rows[0], rows[1]), std::min(most, product), product);
}

KeyEstimate Estimator::of_key(const ExprPtr& key, double rows) {
  const logical::ColumnSet read = logical::columns_in(key);
  ColumnStatistics result{1, read.empty() ? 1 : rows};
  for (const logical::ColumnId id : read) {
    if (!columns_.contains(id))
      columns_.emplace(id, statistics_.of_column(id).value_or(ColumnStatistics{rows, rows}));
    const ColumnStatistics& column = columns_.at(id);
    if (read.size() == 1) return {column, rows};
    result.distinct = std::min(rows, result.distinct * column.distinct);
  }
  return {result, rows};
}

double Estimator::guess_share(const ExprPtr& condition) {
  constexpr double kUnknownValues = 100;
  const auto values_of = [this](const ExprPtr& side) {
    return of_key(side, kUnknownValues).column.distinct;
  };
  const std::vector<ExprPtr>& args = condition->args;
  double share = condition->op == Op::And ? 1 : 0;
  switch (condition->op) {
    case Op::Equal:
    case Op::NotDistinct: return 1 / std::max(values_of(args[0]), values_of(args[1]));
    case Op::NotEqual: return 1 - (0.5 / std::max(values_of(args[0]), values_of(args[1])));
    case Op::In:
      return std::min(1.0, static_cast<double>(condition->values->size()) / values_of(args[0]));
    case Op::Not: return std::max(kUnknownShare, 1 - guess_share(args[0]));
    case Op::MayHold: return guess_share(args[0]);
    case Op::And:
      for (const ExprPtr& arg : args) share *= guess_share(arg);
      return share;
    case Op::Or:
      for (const ExprPtr& arg : args) share += guess_share(arg) * (1 - share);
      return share;
    default: return kUnknownShare;
  }
}

double Estimator::share_of(std::span<const ExprPtr> conditions, const logical::Node& input) {
  constexpr double kLeastSampled = 1.0 / 1024;
  // Guesses for files and computed columns compound, so they are kept from reaching far.
  constexpr double kLeastGuessed = 0.01;
  double guessed = 1;
  for (const ExprPtr& condition : conditions) guessed *= guess_share(condition);
  if (!input.is<logical::Scan>()) return std::max(kLeastGuessed, guessed);
  const std::optional<double> sampled = statistics_.sampled_share(conditions);
  if (sampled) return *sampled < kLeastSampled ? std::min(*sampled, guessed) : *sampled;
  double share = 1;
  for (size_t at = 0; at < conditions.size(); ++at) {
    share *= statistics_.sampled_share(conditions.subspan(at, 1))
                 .value_or(std::max(kLeastGuessed, guess_share(conditions[at])));
  }
  return share;
}

double Estimator::rows_of_join(const logical::Node& node, const logical::Join& join) {
  const double left = node.inputs[0]->rows;
  const double right = node.inputs[1]->rows;
  const logical::ColumnSet left_columns = logical::columns_of(*node.inputs[0]);
  const logical::ColumnSet right_columns = logical::columns_of(*node.inputs[1]);
  std::vector<std::array<KeyEstimate, 2>> keys;
  double pairs = left * right;
  double matching_right = 1;
  for (const ExprPtr& condition : join.conditions) {
    const auto key = logical::as_comparison(condition, left_columns, right_columns);
    if (key && is_equality(*key)) {
      pairs *= share_equal(
          keys.emplace_back(std::array{of_key(key->left, left), of_key(key->right, right)}));
      matching_right *= keys.back()[1].column.distinct;
    } else {
      pairs *= guess_share(condition);
    }
  }
  pairs *= correct_for_compound_key(keys);
  const double repeats = std::max(1.0, right / matching_right);
  const double matched = std::min(left, pairs / repeats);
  if (join.kind == JoinKind::Semi) return matched;
  if (join.kind == JoinKind::Anti) return std::max(left - matched, left * kUnknownShare);
  if (join.keeps_left_order()) return left;
  return std::max({pairs, join.preserves(0) ? left : 0, join.preserves(1) ? right : 0});
}

void Estimator::derive(std::span<const logical::Computed> columns, double rows) {
  for (const logical::Computed& column : columns) {
    const ColumnStatistics source = of_key(column.expr, rows).column;
    columns_[column.id] = {source.distinct, source.rows};
  }
}

double Estimator::rows_of_groups(const logical::Aggregate& aggregate, double rows) {
  derive(aggregate.keys, rows);
  double groups = 1;
  for (const logical::Computed& key : aggregate.keys)
    groups = std::min(rows, groups * columns_[key.id].distinct);
  for (const logical::Computed& key : aggregate.keys)
    columns_[key.id].rows = std::max(groups, columns_[key.id].distinct);
  return groups;
}

double Estimator::rows_of_union(const logical::Node& node, const logical::UnionAll& all) {
  double rows = 0;
  for (const logical::NodePtr& input : node.inputs) rows += input->rows;
  for (size_t at = 0; at < all.columns.size(); ++at) {
    double distinct = 1;
    for (size_t branch = 0; branch < all.branches.size(); ++branch)
      distinct = std::max(
          distinct, of_key(all.branches[branch][at], node.inputs[branch]->rows).column.distinct);
    columns_[all.columns[at].id] = {distinct, std::max(rows, distinct)};
  }
  return rows;
}

double Estimator::rows_of(const logical::Node& node) {
  constexpr double kWorkingRows = 100;
  constexpr double kRounds = 10;
  constexpr double kListItems = 4;
  const double input = node.inputs.empty() ? 0 : node.inputs[0]->rows;
  const logical::Overloaded by_kind{
      [&](const logical::Scan& scan) { return statistics_.rows_of(scan); },
      [&](const logical::Filter& filter) {
        return input * share_of(filter.conditions, *node.inputs[0]);
      },
      [&](const logical::Project& project) {
        derive(project.columns, input);
        return input;
      },
      [&](const logical::Join& join) { return rows_of_join(node, join); },
      [&](const logical::Aggregate& aggregate) { return rows_of_groups(aggregate, input); },
      [&](const logical::Unnest&) { return input * kListItems; },
      [&](const logical::Limit& limit) {
        return limit.count ? std::min(input, static_cast<double>(*limit.count)) : input;
      },
      [&](const logical::UnionAll& all) { return rows_of_union(node, all); },
      [&](const logical::Recursion&) { return input + (kRounds * node.inputs[1]->rows); },
      [&](const logical::WorkingTable&) { return kWorkingRows; },
      [&](const logical::CteRef& ref) {
        derive(ref.columns, ref.cte->plan->rows);
        return ref.cte->plan->rows;
      },
      [&](const auto&) { return input; }};
  return std::visit(by_kind, node.op);
}

void Estimator::estimate(logical::Node& node) {
  constexpr double kMostRows = 1e30;
  node.rows = std::clamp(rows_of(node), 1.0, kMostRows);
}

}  // namespace sluice::optimizer
