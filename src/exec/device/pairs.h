// The joins that must list their pairs: those of a repeated key, and those that need to know which
// rows have a match once other conditions are tested.
#pragma once

#include "exec/device/keys.h"
#include "gpu/relations/pairs.h"

namespace sluice::exec::device {

class PairedRows {
 public:
  // Every column of both sides has its own codes. One of the probe side's holds its entries.
  static Task<PairedRows> list(std::array<Chunk, 2> sides, ColumnId entries,
                               const gpu::KeyIndex& index, Execution& execution);

  // A row for each pair.
  [[nodiscard]] Chunk combine(const ColumnSet& columns, std::array<bool, 2> pads) const;
  Task<Done> keep_where(std::vector<ExprPtr> conditions);
  // A BOOLEAN for each row of the side: whether it is in a pair.
  Task<ColumnPtr> matched(size_t side);
  // Gives each row of those sides that is in none a pair of its own.
  Task<Done> add_unmatched(std::array<bool, 2> sides);

 private:
  PairedRows(std::array<Chunk, 2> sides, Execution& execution)
      : sides_(std::move(sides)), execution_(&execution) {}

  std::array<Chunk, 2> sides_;
  gpu::Pairs pairs_;
  Execution* execution_;
};

}  // namespace sluice::exec::device
