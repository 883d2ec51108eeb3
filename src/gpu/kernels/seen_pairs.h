#pragma once

#include "gpu/kernels/keys.h"
#include "gpu/kernels/row_record.h"

namespace sluice::gpu {

// Writes the searches of a grouping's `physical::PairSet`s, which lie back to back in
// `Scratch::Seen`.
class SeenPairsWriter {
 public:
  // Before the scan.
  SeenPairsWriter(KernelWriter& out, const physical::GroupProgram& program,
                  const GroupStrategy& strategy);

  // The row's record, with 0 for each Distinct measure whose pair has been met before.
  [[nodiscard]] Record count_new_pairs(const RowKey& key, const RowRecord& row);

 private:
  void add_bit(u32 first_word, const std::string& slot, const std::string& is_new);
  void add_hashed(u32 first_word, const physical::PairSet& set, const Key& pair,
                  const std::string& is_new);

  KernelWriter& out_;
  const physical::GroupProgram& program_;
  const GroupStrategy& strategy_;
  // The last of each set that a thread found there already, which is likely to be a frequent one.
  std::vector<Key> known_pairs_;
};

}  // namespace sluice::gpu
