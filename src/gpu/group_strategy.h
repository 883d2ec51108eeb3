// Where a grouping keeps its totals. Every strategy has up to three levels, and each level sends
// the next as few atomics as it can:
//
//   registers of a thread  ->  a table in workgroup memory  ->  the global table
#pragma once

#include <string>

#include "gpu/kernels/records.h"
#include "physical/pair_set.h"

namespace sluice::gpu {

struct GroupStrategy {
  enum class Kind : u8 {
    Registers,     // No keys.
    LaneCopies,    // Each lane has its own copy of every group, so no skew can contend.
    PrivateTable,  // Every group fits workgroup memory, in fewer copies.
    SplitTable,    // They fit a range at a time, and the rows are read once for each range.
    HotKeyCache,   // Workgroup memory holds the keys that come first, as hot ones do.
    GlobalTable,   // Many groups, none hot.
  };

  Kind kind = Kind::Registers;
  std::optional<physical::KeyPacking> packing;  // Set when keys are hashed; else they index slots.
  u32 threads = 0;
  u32 global_slots = 1;
  u32 global_probes = 0;
  u32 local_slots = 1;
  u32 copies = 1;
  u32 row_groups_each = 1;  // The most that a workgroup's limbs are wide enough for.

  // Keys that outgrow one buffer take several scans, which share them by their hashes.
  struct Partition {
    u32 index = 0;
    u32 count = 1;  // A power of two.
  } partition;
  std::vector<physical::PairSet> pair_sets;  // One for each Distinct measure.
  RecordLayout registers;
  RecordLayout local;
  RecordLayout global;

  // Whether a thread gathers repeats of a key in registers before any atomic.
  // With eight copies, the four lanes that can meet on a word cost less than that does.
  [[nodiscard]] bool combines_runs() const { return copies < 8; }
  [[nodiscard]] u32 scans() const {
    return kind == Kind::SplitTable ? ceil_div(global_slots, local_slots) : 1;
  }
  [[nodiscard]] u32 key_words() const { return packing ? static_cast<u32>(packing->words) : 1; }
  [[nodiscard]] u32 local_words() const { return local_slots * copies * local.words; }
  [[nodiscard]] u64 table_words() const {
    return kHeaderWords + (u64{global_slots} * global.words);
  }

  // Each lays out the level that it bears on.
  void set_copies(u32 count, const physical::GroupProgram& program, const Limits& limits);
  void set_threads(u32 count, const physical::GroupProgram& program, const Limits& limits);

  [[nodiscard]] u64 seen_words() const;
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::string reason() const;
};

[[nodiscard]] u64 words_of(const physical::PairSet& set);
// Of a workgroup that has a table of its own.
[[nodiscard]] u32 threads_for(u32 table_words, u32 record_words, const Limits& limits);

// Those that the device can run, for the router to choose from. The first is safe at any skew.
// A wrong estimate costs time, never an answer.
[[nodiscard]] std::vector<GroupStrategy> strategies_for(const physical::GroupProgram& program,
                                                        const physical::Estimate& estimate,
                                                        const Limits& limits);
// The scans to try in place of one whose hash table turned out too small.
[[nodiscard]] std::vector<GroupStrategy> after_overflow(GroupStrategy strategy, u32 rows,
                                                        const Limits& limits);

}  // namespace sluice::gpu
