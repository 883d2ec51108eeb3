// Finds the build rows that each probe row may match. Rows of equal key lie together, so its
// candidates are one stretch of them:
//
//   equalities    choose the stretch, by a `KeyIndex`
//   a range       narrows it by binary search, as the rows are also sorted by that expression
//   a second one  passes over rows inside it, by `Maxima`
//
// What is left of the conditions must be tested on each pair.
#pragma once

#include "exec/join/conditions.h"
#include "exec/join/key_index.h"
#include "exec/join/maxima.h"
#include "exec/join/order_keys.h"

namespace sluice::exec::join {

// For each probe row.
struct Candidates {
  // If `count` is empty, its one candidate or `kNoRow`. Otherwise only the matcher can read it.
  Buffer<u32> first;
  Buffer<u32> count;
  Buffer<u64> least;  // For a second range.
};

class Matcher {
 public:
  // The build side has rows, and no filters. With `nearest`, which is an ASOF join's inequality,
  // a probe row has one candidate at most, or the nearest first if conditions are untested.
  // If it matters only `whether` a row has a match, a candidate need not be a row's number.
  static Task<Matcher> build(const Chunk& build, Conditions conditions,
                             std::optional<logical::Comparison> nearest, bool whether,
                             Workers& workers);

  [[nodiscard]] std::span<const ExprPtr> untested() const { return conditions_.others; }
  [[nodiscard]] std::string_view method() const;

  // Counting may stop at `enough`.
  Task<Candidates> find(const Chunk& probe, u32 enough, Workers& workers) const;
  // Writes some of one row's candidates, after passing over `skip` of them.
  void list(const Candidates& candidates, u32 row, u32 skip, std::span<u32> out) const;
  // For a row whose candidates start there, and will soon be listed.
  void prefetch(u32 first) const { __builtin_prefetch(rows_.data() + first); }

 private:
  struct Range {
    OrderKeys order;
    std::vector<logical::Comparison> tests;  // All of one expression of the build side.
  };

  Task<Done> index_keys(const Chunk& build, Workers& workers);
  Task<Done> place_unique(Buffer<u32> numbers, Workers& workers);
  Task<Done> place_repeated(const Chunk& build, Buffer<u32> numbers, Workers& workers);
  Task<Done> sort_by_range(const Chunk& build, Buffer<u32>& numbers, Workers& workers);
  Task<Done> add_second_range(const Chunk& build, Workers& workers);
  Task<Done> narrow(const Chunk& probe, logical::Comparison test, Candidates& found,
                    Workers& workers) const;
  Task<Done> count_in_second_range(const Chunk& probe, u32 enough, Candidates& found,
                                   Workers& workers) const;

  Conditions conditions_;
  bool picks_nearest_ = false;
  bool has_only_keys_ = false;
  KeyIndex keys_;
  Buffer<u32> rows_;  // By a unique key's number, or else in order. Empty if each is its own place.
  Buffer<u32> starts_;  // By the key's number, and one more. Empty for a unique key.
  std::optional<Range> range_;
  Buffer<u64> sorted_;  // The range's expression, at each place.
  std::optional<Range> second_;
  Maxima maxima_;
};

}  // namespace sluice::exec::join
