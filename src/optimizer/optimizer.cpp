#include "optimizer/optimizer.h"

#include <fmt/ranges.h>

#include <array>

#include "base/error.h"
#include "logical/walk.h"
#include "optimizer/rules.h"
#include "types/text_cursor.h"

namespace sluice::optimizer {
namespace {

struct Rule {
  std::string_view name;  // Empty for one that no plan can run without.
  void (*apply)(Context&);
  // Most queries read one table, and are spared the rules that could do nothing for them.
  bool needs_several_sources = true;
};

constexpr std::array kRules = {
    Rule{"inline_ctes", inline_ctes},
    Rule{"", prune_columns},
    Rule{"inline_projections", inline_projections, false},
    Rule{"read_fields", read_fields, false},
    Rule{"factor_or", factor_or},
    Rule{"pull_up_correlations", pull_up_correlations},
    Rule{"inline_projections", inline_projections},
    Rule{"push_filters", push_filters, false},
    Rule{"", decorrelate},
    Rule{"left_to_anti", left_to_anti},
    Rule{"top_k_by_group", top_k_by_group},
    Rule{"window_to_grouping", window_to_grouping},
    Rule{"inline_projections", inline_projections},
    Rule{"push_filters", push_filters},
    Rule{"case_to_filter", case_to_filter, false},
    Rule{"imply_filters", imply_filters},
    Rule{"filter_ctes", filter_ctes},
    Rule{"push_limits", push_limits},
    Rule{"order_joins", order_joins},
    Rule{"transfer_filters", transfer_filters},
    Rule{"choose_sides", choose_sides},
    Rule{"", keep_order, false},
    Rule{"", prune_columns, false},
};

// A window function may become a join.
bool has_several_sources(const logical::Plan& plan) {
  bool several = !plan.subqueries.empty();
  logical::for_nodes(*plan.root, [&](const logical::Node& node) {
    several |= node.inputs.size() > 1 || node.is<logical::CteRef>() || node.is<logical::Window>();
  });
  return several;
}

[[noreturn]] void fail_as_unknown_rule(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Rule& rule : kRules) {
    if (!rule.name.empty() && std::ranges::count(names, rule.name) == 0) names.push_back(rule.name);
  }
  fail(ErrorKind::Binding, "the optimiser has no rule \"{}\"; the rules are: {}", name,
       fmt::to_string(fmt::join(names, ", ")));
}

}  // namespace

DisabledRules rules_named(std::string_view names) {
  constexpr std::string_view kBetween = ", ";
  DisabledRules named;
  for (size_t start = 0; (start = names.find_first_not_of(kBetween, start)) != names.npos;) {
    const std::string_view name = names.substr(start, names.find_first_of(kBetween, start) - start);
    DisabledRules own;
    for (size_t rule = 0; rule < kRules.size(); ++rule)
      own[rule] = equal_ignoring_case(kRules[rule].name, name);
    if (own.none()) fail_as_unknown_rule(name);
    named |= own;
    start += name.size();
  }
  return named;
}

void optimize(logical::Plan& plan, Workers& workers, const Settings& settings) {
  Statistics statistics(plan, workers);
  Estimator estimator(statistics);
  Context context{plan, statistics, estimator};
  statistics.note_scans();
  const bool several = has_several_sources(plan);
  for (size_t rule = 0; rule < kRules.size(); ++rule) {
    if (settings.disabled[rule] || (!several && kRules[rule].needs_several_sources)) continue;
    if (several) statistics.note_scans();
    kRules[rule].apply(context);
  }
  if (settings.estimates_all) estimate_all(context);
}

}  // namespace sluice::optimizer
