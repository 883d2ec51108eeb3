#pragma once

#include "exec/join/matcher.h"

namespace sluice::exec::join {

// Row numbers of the two sides. `kNoRow` on a side is padding.
struct Pairs {
  RowNumbers probe;  // Null if that is each probe row once, in order.
  RowNumbers build;

  [[nodiscard]] size_t size() const { return build->size(); }
  [[nodiscard]] u32 probe_row(size_t pair) const {
    return probe ? (*probe)[pair] : static_cast<u32>(pair);
  }
};

// Lists candidates as pairs, some at a time, in the order of the probe rows. Threads divide the
// pairs and not the rows, so a hot key is shared among them.
class PairStream {
 public:
  // The first `skip` candidates of each row are passed over, and `count` has been cut to match.
  static Task<PairStream> of(const Matcher& matcher, Candidates& candidates, u32 skip,
                             Workers& workers);

  [[nodiscard]] bool is_done() const { return given_ == before_.back(); }
  [[nodiscard]] u64 left() const { return before_.back() - given_; }
  // Where each row has one candidate at most, they all come at once, and are taken from there.
  Task<Pairs> next(u64 most, Workers& workers);

 private:
  static constexpr size_t kBlockRows = 1024;

  PairStream(const Matcher& matcher, Candidates& candidates, u32 skip)
      : matcher_(&matcher), candidates_(&candidates), skip_(skip) {}

  void write(u64 first, std::span<u32> probe, u32* build) const;

  const Matcher* matcher_;
  Candidates* candidates_;
  u32 skip_;
  Buffer<u64> before_;  // The pairs before each block of rows, and then all.
  u64 given_ = 0;
};

}  // namespace sluice::exec::join
