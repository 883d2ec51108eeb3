#include "physical/selection.h"

#include <algorithm>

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

// Cuts the keys' codes into ranks.
class Ranks {
 public:
  // Whether the last rank has room for another part.
  [[nodiscard]] bool has_room() const { return room_ >= 4; }
  [[nodiscard]] bool is_in_first() const { return ranks.size() == 1 && has_room(); }

  void add(const SortKey& key, const Operand& operand) {
    const u32 nulls = operand.bounds.nullable ? 1 : 0;
    RankPart part{.operand = operand, .descending = key.descending};
    part.shift = fit(operand.encoding.max_code, nulls);
    part.radix = static_cast<u32>(operand.encoding.max_code >> part.shift) + 1 + nulls;
    part.first = key.nulls_first ? nulls : 0;
    part.null = key.nulls_first ? 0 : part.radix - 1;
    append(part);
    while (part.shift != 0) {
      const u64 rest = (u64{1} << part.shift) - 1;
      part = {.operand = operand, .descending = key.descending, .shift = fit(rest, 0)};
      part.mask = static_cast<u32>(rest >> part.shift);
      part.radix = part.mask + 1;
      append(part);
    }
  }

  std::vector<std::vector<RankPart>> ranks{1};

 private:
  // Returns how many low bits must wait for the next rank.
  int fit(u64 max_code, u32 nulls) {
    if (!has_room()) {
      ranks.emplace_back();
      room_ = ~u32{0} - 1;
    }
    int shift = 0;
    while ((max_code >> shift) >= room_ - nulls) ++shift;
    return shift;
  }

  void append(const RankPart& part) {
    room_ = part.shift != 0 ? 0 : room_ / part.radix;
    ranks.back().push_back(part);
  }

  u64 room_ = ~u32{0};
};

// Later ranks are seldom needed, so they take only keys that cost nothing to plan.
void add_ranks(std::span<const SortKey> order, bool wants_later, Lowering& lowering,
               SelectProgram& program) {
  Ranks all;
  const auto add = [&](const SortKey& key) {
    if (!all.is_in_first() && (!wants_later || key.expr->op != Op::Input)) return false;
    const auto operand = lowering.operand(lowering.without_negative_zero(key.expr), Use::Key);
    if (operand) all.add(key, *operand);
    return operand.has_value();
  };
  program.last_rank_is_complete = std::ranges::all_of(order, add);
  program.rank_is_complete = program.last_rank_is_complete && all.ranks.size() == 1;
  program.rank = all.ranks.front();
  program.later_ranks.assign(all.ranks.begin() + 1, all.ranks.end());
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
    add_ranks(order, context.may_use_gpu, lowering, program);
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
