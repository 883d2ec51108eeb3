#include "exec/join/conditions.h"

#include "function/binding/build.h"
#include "function/rewrite.h"
#include "logical/columns.h"

namespace sluice::exec::join {
namespace {

using logical::ColumnSet;

Conditions sort_conditions(std::span<const ExprPtr> conditions, const ColumnSet& probe,
                           const ColumnSet& build) {
  Conditions sorted;
  for (const ExprPtr& condition : conditions) {
    const std::optional<logical::Comparison> found =
        logical::as_comparison(condition, probe, build);
    if (found) {
      (is_equality(*found) ? sorted.equalities : sorted.ranges).push_back(*found);
    } else {
      sorted.others.push_back(condition);
    }
  }
  return sorted;
}

std::vector<ExprPtr> terms_of(const ExprPtr& condition) {
  if (condition->op != Op::NotEqual)
    return condition->op == Op::Or ? condition->args : std::vector<ExprPtr>();
  return {make_call(Op::Less, TypeId::Boolean, condition->args),
          make_call(Op::Greater, TypeId::Boolean, condition->args)};
}

}  // namespace

std::vector<Conditions> alternatives_of(std::span<const ExprPtr> conditions, const ColumnSet& probe,
                                        const ColumnSet& build, bool disjoint) {
  constexpr size_t kMostTerms = 32;
  Conditions whole = sort_conditions(conditions, probe, build);
  for (size_t place = 0; whole.equalities.empty() && place < conditions.size(); ++place) {
    const std::vector<ExprPtr> terms = terms_of(conditions[place]);
    if (terms.empty() || terms.size() > kMostTerms) continue;
    std::vector<Conditions> alternatives;
    std::vector<ExprPtr> rest(conditions.begin(), conditions.end());
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(place));
    for (const ExprPtr& term : terms) {
      std::vector<ExprPtr> own = conjuncts_of(term);
      own.insert(own.end(), rest.begin(), rest.end());
      alternatives.push_back(sort_conditions(own, probe, build));
      if (disjoint && conditions[place]->op == Op::Or)
        rest.push_back(binding::negation(
            make_call(Op::NotDistinct, TypeId::Boolean, {term, binding::truth_of(true)})));
    }
    const auto gains = [&](const Conditions& own) {
      return !own.equalities.empty() || (whole.ranges.empty() && !own.ranges.empty());
    };
    if (std::ranges::all_of(alternatives, gains)) return alternatives;
  }
  return {std::move(whole)};
}

}  // namespace sluice::exec::join
