#include "optimizer/join_graph.h"

#include <bit>

#include "logical/columns.h"

namespace sluice::optimizer {
namespace {

Relations only(size_t relation) { return Relations{1} << relation; }

bool is_within(Relations part, Relations whole) { return (part & ~whole) == 0; }

}  // namespace

JoinGraph::ScanKind JoinGraph::scan_kind_of(const logical::Node& node) {
  if (node.is<logical::Scan>()) return ScanKind::Filtered;
  if (node.is<logical::Filter>()) return scan_kind_of(*node.inputs[0]);
  const auto* const join = node.as<logical::Join>();
  const bool stays_in_scan = join != nullptr && !join->pads(0) &&
                             (join->kind == logical::JoinKind::Inner
                                  ? join->expects_lookup
                                  : join->conditions.size() + (join->test ? 1 : 0) == 1);
  return stays_in_scan ? std::min(ScanKind::Joined, scan_kind_of(*node.inputs[0])) : ScanKind::None;
}

const JoinGraph::Member* JoinGraph::EqualKeys::first_in(Relations set) const {
  const auto found = std::ranges::find_if(
      members, [set](const Member& member) { return (only(member.relation) & set) != 0; });
  return found == members.end() ? nullptr : &*found;
}

JoinGraph::JoinGraph(std::span<logical::NodePtr> relations, std::span<const ExprPtr> conditions,
                     Estimator& estimator)
    : relations_(relations), neighbours_(size()), compound_(size()) {
  for (const logical::NodePtr& relation : relations_) {
    columns_.push_back(logical::columns_of(*relation));
    rows_.push_back(relation->rows);
    scans_.push_back(scan_kind_of(*relation));
  }
  const Relations all = ~Relations{0} >> (kMostRelations - size());
  for (const ExprPtr& condition : conditions) {
    if (add_equality(condition, estimator)) continue;
    const Relations read = relations_of(condition);
    // A condition on one relation is still here because it may fail, so it comes last.
    const bool ties = std::popcount(read) > 1;
    others_.push_back({condition, ties ? read : all, ties ? estimator.guess_share(condition) : 1});
    for (size_t relation = 0; std::popcount(read) == 2 && relation < size(); ++relation)
      neighbours_[relation] |= (read & only(relation)) != 0 ? read : 0;
  }
  for (EqualKeys& keys : classes_) {
    std::ranges::stable_sort(keys.members, std::greater(),
                             [](const Member& member) { return member.estimate.column.rows; });
    for (const Member& member : keys.members) neighbours_[member.relation] |= keys.relations;
  }
  add_compound_keys();
}

Relations JoinGraph::relations_of(const ExprPtr& expr) const {
  Relations read = 0;
  for (size_t relation = 0; relation < size(); ++relation)
    read |= logical::reads_any(expr, columns_[relation]) ? only(relation) : 0;
  return read;
}

bool JoinGraph::add_equality(const ExprPtr& condition, Estimator& estimator) {
  if (condition->op != Op::Equal && condition->op != Op::NotDistinct) return false;
  EqualKeys joined{condition->op};
  for (const ExprPtr& side : condition->args) {
    const Relations read = relations_of(side);
    if (std::popcount(read) != 1 || read == joined.relations) return false;
    const auto relation = static_cast<size_t>(std::countr_zero(read));
    joined.members.push_back({side, relation, estimator.of_key(side, rows_[relation])});
    joined.relations |= read;
  }
  const auto has = [](const EqualKeys& keys, const Member& member) {
    return std::ranges::any_of(
        keys.members, [&](const Member& each) { return same_expr(each.expr, member.expr); });
  };
  const EqualKeys given = joined;
  std::erase_if(classes_, [&](const EqualKeys& keys) {
    if (keys.op != given.op || (!has(keys, given.members[0]) && !has(keys, given.members[1])))
      return false;
    for (const Member& member : keys.members) {
      if (!has(joined, member)) joined.members.push_back(member);
    }
    joined.relations |= keys.relations;
    return true;
  });
  classes_.push_back(std::move(joined));
  return true;
}

void JoinGraph::add_compound_keys() {
  for (size_t later = 0; later < size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      std::vector<std::array<KeyEstimate, 2>> pairs;
      for (const EqualKeys& keys : classes_) {
        if (is_within(only(earlier) | only(later), keys.relations))
          pairs.push_back(
              {keys.first_in(only(earlier))->estimate, keys.first_in(only(later))->estimate});
      }
      if (pairs.size() > 1) compound_[later].emplace_back(earlier, correct_for_compound_key(pairs));
    }
  }
}

double JoinGraph::rows_of(Relations set) const {
  constexpr double kMostRows = 1e200;
  double rows = 1;
  std::vector<KeyEstimate> present;
  for (const EqualKeys& keys : classes_) {
    if (std::popcount(keys.relations & set) < 2) continue;
    present.clear();
    for (const Member& member : keys.members) {
      if ((only(member.relation) & set) != 0) present.push_back(member.estimate);
    }
    rows *= share_equal(present);
  }
  for (const Other& other : others_) rows *= is_within(other.relations, set) ? other.share : 1;
  for (size_t relation = 0; relation < size(); ++relation) {
    if ((only(relation) & set) == 0) continue;
    double correction = 1;
    for (const auto& [earlier, factor] : compound_[relation])
      correction = (only(earlier) & set) != 0 ? std::max(correction, factor) : correction;
    rows = std::min(kMostRows, rows * rows_[relation] * correction);
  }
  return std::max(rows, 1.0);
}

Relations JoinGraph::neighbours(Relations set) const {
  Relations found = 0;
  for (Relations rest = set; rest != 0; rest &= rest - 1)
    found |= neighbours_[static_cast<size_t>(std::countr_zero(rest))];
  return found & ~set;
}

bool JoinGraph::has_equality(Relations a, Relations b) const {
  return std::ranges::any_of(classes_, [&](const EqualKeys& keys) {
    return (keys.relations & a) != 0 && (keys.relations & b) != 0;
  });
}

std::optional<double> JoinGraph::lookup_codes(Relations probe, size_t build) const {
  // The count of distinct values is an estimate.
  constexpr double kNearlyUnique = 0.8;
  if (scans_[build] != ScanKind::Filtered) return std::nullopt;
  std::optional<double> codes;
  for (const EqualKeys& keys : classes_) {
    if ((keys.relations & probe) == 0 || (keys.relations & only(build)) == 0) continue;
    const ColumnStatistics& own = keys.first_in(only(build))->estimate.column;
    const ColumnStatistics& other = keys.first_in(probe)->estimate.column;
    if (codes || own.codes == 0 || own.distinct < kNearlyUnique * own.rows || other.codes == 0 ||
        other.codes > static_cast<double>(logical::kMostLookupCodes) || other.rows < own.rows)
      return std::nullopt;
    codes = other.codes;
  }
  return codes;
}

// Two of its expressions may be equal by way of another relation's.
logical::NodePtr JoinGraph::take_relation(size_t relation) {
  std::vector<ExprPtr> conditions;
  for (const EqualKeys& keys : classes_) {
    const Member* const first = keys.first_in(only(relation));
    for (const Member& member : keys.members) {
      if (member.relation == relation && &member != first)
        conditions.push_back(logical::as_condition({keys.op, first->expr, member.expr}));
    }
  }
  logical::NodePtr node =
      logical::make_filter(std::move(relations_[relation]), std::move(conditions));
  node->rows = rows_[relation];
  return node;
}

std::vector<ExprPtr> JoinGraph::conditions_between(Relations a, Relations b) const {
  std::vector<ExprPtr> conditions;
  for (const EqualKeys& keys : classes_) {
    if ((keys.relations & a) != 0 && (keys.relations & b) != 0)
      conditions.push_back(
          logical::as_condition({keys.op, keys.first_in(a)->expr, keys.first_in(b)->expr}));
  }
  for (const Other& other : others_) {
    if (is_within(other.relations, a | b) && !is_within(other.relations, a) &&
        !is_within(other.relations, b))
      conditions.push_back(other.condition);
  }
  return conditions;
}

}  // namespace sluice::optimizer
