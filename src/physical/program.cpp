#include "physical/program.h"

#include <algorithm>
#include <utility>

namespace sluice::physical {

size_t Lookup::piece_of(u64 code) const {
  if (edges.empty()) return static_cast<size_t>(code);
  return static_cast<size_t>(std::ranges::upper_bound(edges, code) - edges.begin()) - 1;
}

u64 Leaf::last_code() const {
  return lookup && lookup->error_code ? *lookup->error_code : encoding.last_code();
}

ValueBounds Scan::bounds_of(const Expr& expr) const {
  return analyse(expr, [this](size_t leaf) { return leaves[leaf].bounds; });
}

ExprPtr Scan::source_of(const Expr& expr) const {
  if (expr.op == Op::Input) return leaves[expr.index].source;
  for (const auto& [lowered, source] : text_tests) {
    if (lowered.get() == &expr) return source;
  }
  std::vector<ExprPtr> args;
  for (const ExprPtr& arg : expr.args) args.push_back(source_of(*arg));
  return with_args(expr, std::move(args));
}

std::vector<ColumnPtr> Scan::columns_of(std::span<const Operand> operands) const {
  std::vector<size_t> used;
  for (const Operand& operand : operands) collect_inputs(operand.expr, used);
  std::vector<ColumnPtr> columns;
  for (const size_t leaf : used) {
    const ColumnPtr& column = leaves[leaf].column;
    if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
  }
  return columns;
}

std::optional<u64> GroupProgram::slots(u64 limit) const { return slots_of(keys, limit); }

std::optional<u64> slots_of(std::span<const Operand> keys, u64 limit) {
  u128 product = 1;
  for (const Operand& key : keys) {
    product *= u128{key.encoding.last_code()} + 1;
    if (product > limit) return std::nullopt;
  }
  return static_cast<u64>(product);
}

std::vector<Buffer<u64>> GroupProgram::keys_of(Buffer<u32> slots) const {
  std::vector<Buffer<u64>> codes(keys.size());
  if (keys.empty()) return codes;
  for (size_t key = keys.size() - 1; key > 0; --key) {
    const auto radix = static_cast<u32>(keys[key].encoding.last_code() + 1);
    codes[key].resize(slots.size());
    for (size_t i = 0; i < slots.size(); ++i)
      codes[key][i] = std::exchange(slots[i], slots[i] / radix) % radix;
  }
  codes.front().assign(slots.begin(), slots.end());
  return codes;
}

u32 SelectProgram::rank_bound(u32 row_group) const {
  const RankPart& part = rank.front();
  if (!part.operand.leaf || scan.leaves[*part.operand.leaf].lookup) return 0;
  const Zone& zone = scan.leaves[*part.operand.leaf].column->zones()[row_group];
  u32 bound = zone.min <= zone.max ? part.of(part.descending ? zone.max : zone.min) : part.null;
  if (zone.nulls != 0) bound = std::min(bound, part.null);
  for (size_t later = 1; later < rank.size(); ++later) bound *= rank[later].radix;
  return bound;
}

}  // namespace sluice::physical
