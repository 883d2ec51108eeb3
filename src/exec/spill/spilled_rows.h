#pragma once

#include "base/os/temporary_file.h"
#include "exec/operators.h"

namespace sluice::exec::spill {

// Chunks in a temporary file, as their codes.
class SpilledRows {
 public:
  struct Block {
    u64 offset = 0;
    size_t bytes = 0;
    u64 weight = 0;
  };

  // A block for each list of the chunk's rows, and an empty one for an empty list. Every chunk has
  // the same columns, and no filters.
  Task<std::vector<Block>> write(const Chunk& chunk, std::span<const RowNumbers> lists,
                                 Workers& workers);
  // One or more blocks that are not empty, as one chunk.
  Task<Chunk> read(std::span<const Block> blocks, Workers& workers) const;

 private:
  [[nodiscard]] Block write_block(const Chunk& chunk, const RowNumbers& rows);

  os::TemporaryFile file_;
  ColumnSet ids_;
};

// Gives `take` the node's live rows in order, in chunks that weigh about `weight`.
Task<bool> produce_evenly(const logical::Node& node, Demand demand, u64 weight,
                          const Consumer& take, Execution& execution);

// Adds a BIGINT that counts from `next`, which moves on. The chunk has no filters.
Task<Done> number_rows(Chunk& chunk, ColumnId id, u64& next, Workers& workers);

}  // namespace sluice::exec::spill
