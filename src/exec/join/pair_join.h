#pragma once

#include "exec/join/build_side.h"

namespace sluice::exec::join {

// An inner, left, right or full join. Its pairs go on in chunks, and are never all held.
class PairJoin {
 public:
  // The build side has no filters, and the call must outlive this.
  PairJoin(Chunk build, const Call& call);

  // Both return whether the reader wants more. The probe side has rows, and no filters.
  Task<bool> probe(const Chunk& chunk);
  // Gives the build rows that have had no match, if the last chunk has not.
  Task<bool> finish();

 private:
  Task<bool> probe_some(const Chunk& chunk, bool is_last);
  Task<bool> emit_inner(const Chunk& chunk, Pairs pairs, const Matcher& matcher, bool is_last);
  Task<Done> note_matches(const Pairs& pairs, Buffer<u8>& probe_matched);
  Task<Pairs> with_unmatched(Pairs pairs, const Buffer<u8>& probe_matched, bool is_last);
  Task<bool> emit(const Chunk& chunk, Pairs pairs, bool is_last);

  const Call& call_;
  const logical::Join& join_;
  BuildSide side_;
  Buffer<u8> build_matched_;  // Empty unless its rows are preserved, and have yet to be given.
  u64 step_;                  // Under a LIMIT, rows and pairs are taken in growing steps.
};

}  // namespace sluice::exec::join
