#pragma once

#include "exec/join/pair_stream.h"
#include "exec/operators.h"

namespace sluice::exec::join {

// One side of a join, whole, with the structures that find its rows. They are built on first use.
// No chunk here has filters.
class BuildSide {
 public:
  enum class Wanted : u8 { Pairs, AnyMatch, OnlyMatch };

  // `join` gives its place in EXPLAIN, and an ASOF join its inequality.
  BuildSide(Chunk rows, std::span<const ExprPtr> conditions, Wanted wanted,
            const logical::Node& join, Execution& execution);

  [[nodiscard]] const Chunk& rows() const { return rows_; }
  Task<std::span<const Matcher>> matchers();

  // For each probe row, a build row that it matches, or `kNoRow`. Where only one is wanted, a
  // second makes it nothing.
  Task<std::optional<Buffer<u32>>> find_matches(const Chunk& probe);

  // The pairs as rows, with these columns. `pads` says which sides may have `kNoRow`.
  Task<Chunk> combine(Chunk probe, Pairs pairs, ColumnSet columns, std::array<bool, 2> pads) const;
  // Those of the pairs that meet what the matcher has not tested.
  Task<Pairs> passing(const Chunk& probe, Pairs pairs, const Matcher& matcher) const;
  // How many pairs to hold at a time.
  [[nodiscard]] u64 most_pairs(const Chunk& probe) const;

 private:
  Task<bool> note_pairs(const Chunk& probe, const Matcher& matcher, PairStream pairs,
                        Buffer<u32>& matches) const;
  Task<Done> note_any_match(const Chunk& probe, const Matcher& matcher, Candidates candidates,
                            Buffer<u32>& matches) const;

  Chunk rows_;
  std::vector<Conditions> alternatives_;
  Wanted wanted_;
  const logical::Node& join_;
  Execution& execution_;
  std::vector<Matcher> matchers_;
};

}  // namespace sluice::exec::join
