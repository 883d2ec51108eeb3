#include "physical/selection.h"

#include "physical/lowering.h"
#include "physical/row_groups.h"

namespace sluice::physical {
namespace {

// Past this share of the rows, ranking them first saves the sort little.
constexpr u32 kLargestTopShare = 2;

// TRUE unless `expr` fails. As a filter, it raises the error for every live row on every back
// end, whichever candidates that back end returns.
ExprPtr succeeds(const ExprPtr& expr) {
  const ExprPtr is_null = make_call(Op::IsNull, TypeId::Boolean, {expr});
  return make_call(Op::Not, TypeId::Boolean, {make_call(Op::IsNull, TypeId::Boolean, {is_null})});
}

// Fills in the rank, and returns whether it holds every key whole.
bool add_rank(std::span<const SortKey> order, Lowering& lowering, std::vector<RankPart>& rank) {
  u64 room = ~u32{0};
  for (const SortKey& key : order) {
    auto operand = lowering.operand(lowering.without_negative_zero(key.expr), Use::Key);
    if (!operand || room < 4) return false;
    const u32 nulls = operand->bounds.nullable ? 1 : 0;
    const u64 max_code = operand->encoding.max_code;
    RankPart part{.operand = std::move(*operand), .descending = key.descending};
    while ((max_code >> part.shift) >= room - nulls) ++part.shift;
    part.radix = static_cast<u32>(max_code >> part.shift) + 1 + nulls;
    part.first = key.nulls_first ? nulls : 0;
    part.null = key.nulls_first ? 0 : part.radix - 1;
    room /= part.radix;
    rank.push_back(std::move(part));
    if (rank.back().shift != 0) return false;
  }
  return true;
}

}  // namespace

SelectProgram plan_selection(const ExprPtr& filter, std::span<const SortKey> order,
                             std::optional<u64> wanted, const Segment& segment,
                             const PlanningContext& context) {
  Lowering lowering(segment, context);
  SelectProgram program;
  std::vector<ExprPtr> conjuncts = conjuncts_of(filter);
  if (wanted && order.empty()) {
    program.limit = static_cast<u32>(std::min<u64>(*wanted, segment.rows));
  } else if (wanted && *wanted != 0 && *wanted <= segment.rows / kLargestTopShare) {
    program.rank_is_complete = add_rank(order, lowering, program.rank);
  }
  if (!program.rank.empty()) {
    program.limit = static_cast<u32>(wanted.value_or(0));
    for (const SortKey& key : order) {
      if (lowering.bounds_of(*key.expr).can_fail) conjuncts.push_back(succeeds(key.expr));
    }
  }
  lowering.add_filters(conjuncts);
  program.scan = lowering.scan();
  if (!program.rank.empty()) skip_outranked_row_groups(program);
  return program;
}

}  // namespace sluice::physical
