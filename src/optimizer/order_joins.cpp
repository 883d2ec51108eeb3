// Tries every order of a few relations by dynamic programming, and joins more of them greedily.

#include <bit>
#include <cmath>
#include <unordered_map>

#include "logical/walk.h"
#include "optimizer/join_graph.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using logical::NodePtr;

constexpr size_t kMostExhaustive = 12;

// What a row or a code costs, where a probe costs 1.
constexpr double kBuildCost = 2;
constexpr double kPairCost = 1;
constexpr double kFilterCost = 0.1;
constexpr double kLookupCost = 0.05;
constexpr double kRangeCost = 10;

// The best way found to join some relations.
struct Way {
  Relations probe = 0;  // With `build`, empty for one relation.
  Relations build = 0;
  double rows = 1;
  double cost = HUGE_VAL;
  bool is_scan = false;  // Whether one scan of a stored table does it all, by lookups.
};

class JoinOrderer {
 public:
  explicit JoinOrderer(JoinGraph graph) : graph_(std::move(graph)) {}

  NodePtr order() && {
    const Relations all = ~Relations{0} >> (JoinGraph::kMostRelations - graph_.size());
    std::vector<Relations> parts;
    for (size_t relation = 0; relation < graph_.size(); ++relation) {
      const Relations set = parts.emplace_back(Relations{1} << relation);
      ways_[set] = {
          .rows = graph_.rows_of(set), .cost = 0, .is_scan = graph_.is_stored_scan(relation)};
    }
    if (graph_.size() <= kMostExhaustive) try_all(all);
    if (!ways_.contains(all)) join_greedily(std::move(parts));
    return build(all);
  }

 private:
  [[nodiscard]] Way way_of(Relations probe_set, const Way& probe, Relations build_set,
                           const Way& build, double rows) const {
    Way way{probe_set, build_set, rows, probe.cost + build.cost};
    const auto codes =
        probe.is_scan && std::has_single_bit(build_set)
            ? graph_.lookup_codes(probe_set, static_cast<size_t>(std::countr_zero(build_set)))
            : std::nullopt;
    if (codes) {
      way.cost += kLookupCost * (*codes + rows);
      way.is_scan = true;
    } else if (graph_.has_equality(probe_set, build_set)) {
      // The build side's keys filter the probe side before it is read.
      way.cost += (kBuildCost * build.rows) + (kFilterCost * probe.rows) +
                  std::min(probe.rows, 2 * rows) + (kPairCost * rows);
    } else {
      way.cost += (kRangeCost * ((kBuildCost * build.rows) + probe.rows)) + (kPairCost * rows);
    }
    return way;
  }

  [[nodiscard]] Way best_way(Relations a, const Way& of_a, Relations b, const Way& of_b,
                             double rows) const {
    return std::ranges::min(way_of(a, of_a, b, of_b, rows), way_of(b, of_b, a, of_a, rows), {},
                            &Way::cost);
  }

  // Of connected sets alone, so it finds nothing for all if that takes a cross join.
  void try_all(Relations all) {
    std::vector<Way> best(static_cast<size_t>(all) + 1);
    for (const auto& [set, way] : ways_) best[static_cast<size_t>(set)] = way;
    for (size_t set = 3; set <= all; ++set) {
      const size_t rest = set & (set - 1);
      double rows = 0;
      for (size_t a = rest; a != 0; a = (a - 1) & rest) {
        const size_t b = set ^ a;
        if (std::isinf(best[a].cost) || std::isinf(best[b].cost) || (graph_.neighbours(a) & b) == 0)
          continue;
        if (rows == 0) rows = graph_.rows_of(set);
        const Way way = best_way(b, best[b], a, best[a], rows);
        if (way.cost < best[set].cost) best[set] = way;
      }
    }
    if (!std::isinf(best.back().cost)) keep(best, all);
  }

  void keep(std::span<const Way> best, Relations set) {
    if (set == 0) return;
    const Way& way = ways_[set] = best[static_cast<size_t>(set)];
    keep(best, way.probe);
    keep(best, way.build);
  }

  // Each step takes the two parts whose join is smallest, and a cross join only for want of others.
  void join_greedily(std::vector<Relations> parts) {
    while (parts.size() > 1) {
      std::tuple<bool, double, size_t, size_t> best{true, HUGE_VAL, 0, 1};
      for (size_t a = 0; a < parts.size(); ++a) {
        for (size_t b = a + 1; b < parts.size(); ++b) {
          const bool is_cross = (graph_.neighbours(parts[a]) & parts[b]) == 0;
          if (is_cross && !std::get<0>(best)) continue;
          best = std::min(best, {is_cross, graph_.rows_of(parts[a] | parts[b]), a, b});
        }
      }
      const auto [is_cross, rows, a, b] = best;
      const Way way = best_way(parts[a], ways_[parts[a]], parts[b], ways_[parts[b]], rows);
      ways_[parts[a] |= parts[b]] = way;
      parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(b));
    }
  }

  NodePtr build(Relations set) {
    if (std::has_single_bit(set))
      return graph_.take_relation(static_cast<size_t>(std::countr_zero(set)));
    const Way way = ways_.at(set);
    const logical::Join join{.conditions = graph_.conditions_between(way.probe, way.build),
                             .expects_lookup = way.is_scan};
    NodePtr node = logical::make_node(join, build(way.probe), build(way.build));
    node->rows = way.rows;
    return node;
  }

  JoinGraph graph_;
  std::unordered_map<Relations, Way> ways_;
};

bool is_inner_join(const logical::Node& node) {
  const auto* const join = node.as<logical::Join>();
  return join != nullptr && join->kind == logical::JoinKind::Inner;
}

// Inner joins that may come in any order, taken apart.
struct Flattened {
  std::vector<NodePtr> relations;
  std::vector<ExprPtr> conditions;
};

Flattened flatten(NodePtr root) {
  Flattened flat;
  std::vector<NodePtr>& relations = flat.relations;
  relations.push_back(std::move(root));
  for (size_t at = 0; at < relations.size() && relations.size() < JoinGraph::kMostRelations;) {
    if (!is_inner_join(*relations[at])) {
      ++at;
      continue;
    }
    const NodePtr join = std::move(relations[at]);
    std::ranges::copy(join->as<logical::Join>()->conditions, std::back_inserter(flat.conditions));
    relations[at] = std::move(join->inputs[0]);
    relations.insert(relations.begin() + static_cast<std::ptrdiff_t>(at + 1),
                     std::move(join->inputs[1]));
  }
  return flat;
}

// Where every other table is a lookup, their order does not matter, and estimating it would take
// longer than a GPU does to run the query. Null for any other join.
NodePtr join_by_lookups(Flattened& flat, Estimator& estimator) {
  const auto scan_of = [](const NodePtr& node) -> logical::Node& {
    return node->is<logical::Filter>() ? *node->inputs[0] : *node;
  };
  for (const NodePtr& relation : flat.relations) {
    if (!scan_of(relation).is<logical::Scan>()) return nullptr;
    estimator.estimate(scan_of(relation));
  }
  JoinGraph graph(flat.relations, flat.conditions, estimator);
  const auto largest = std::ranges::max_element(
      flat.relations, {}, [&](const NodePtr& each) { return scan_of(each).rows; });
  std::vector<size_t> order{static_cast<size_t>(largest - flat.relations.begin())};
  for (Relations joined = Relations{1} << order[0]; order.size() < graph.size();
       joined |= Relations{1} << order.back()) {
    size_t next = 0;
    while (next < graph.size() &&
           (((joined >> next) & 1) != 0 || !graph.lookup_codes(joined, next)))
      ++next;
    if (next == graph.size()) return nullptr;
    order.push_back(next);
  }
  NodePtr node = graph.take_relation(order[0]);
  Relations joined = Relations{1} << order[0];
  for (const size_t next : std::span(order).subspan(1)) {
    const logical::Join join{.conditions = graph.conditions_between(joined, Relations{1} << next),
                             .expects_lookup = true};
    node = logical::make_node(join, std::move(node), graph.take_relation(next));
    joined |= Relations{1} << next;
  }
  return node;
}

// `is_alone` if no other join needs an estimate of its rows.
void reorder(NodePtr& node, Estimator& estimator, bool is_alone) {
  if (!is_inner_join(*node)) {
    for (NodePtr& input : node->inputs)
      reorder(input, estimator, is_alone && node->inputs.size() == 1);
    if (!is_alone) estimator.estimate(*node);
    return;
  }
  Flattened flat = flatten(std::move(node));
  if (is_alone) node = join_by_lookups(flat, estimator);
  if (node) return;
  for (NodePtr& relation : flat.relations) reorder(relation, estimator, false);
  node = JoinOrderer(JoinGraph(flat.relations, flat.conditions, estimator)).order();
}

}  // namespace

void order_joins(Context& context) {
  for (const logical::CtePtr& cte : logical::ctes_of(context.plan))
    reorder(cte->plan, context.estimator, false);
  for (logical::Subquery& subquery : context.plan.subqueries) {
    if (subquery.plan) reorder(subquery.plan, context.estimator, true);
  }
  reorder(context.plan.root, context.estimator, true);
}

}  // namespace sluice::optimizer
