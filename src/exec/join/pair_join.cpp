#include "exec/join/pair_join.h"

#include "base/stretches.h"
#include "logical/columns.h"

namespace sluice::exec::join {
namespace {

constexpr u64 kFirstStep = 4096;

Task<Buffer<u32>> unmatched_rows(const Buffer<u8>& matched, Workers& workers) {
  return places_where(
      matched.size(), [flags = matched.data()](size_t row) { return flags[row] == 0; }, workers);
}

Pairs no_pairs() { return {std::make_shared<Buffer<u32>>(), std::make_shared<Buffer<u32>>()}; }

}  // namespace

PairJoin::PairJoin(Chunk build, const Call& call)
    : call_(call),
      join_(*call.node.as<logical::Join>()),
      side_(std::move(build), join_.conditions, BuildSide::Wanted::Pairs, call.node,
            call.execution),
      build_matched_(join_.preserves(1) ? side_.rows().rows : 0, 0),
      step_(std::clamp<u64>(call.demand.rows.value_or(kSegmentRows), kFirstStep, kSegmentRows)) {}

// The reader's scan tests the other conditions, along with its own work.
Task<bool> PairJoin::emit_inner(const Chunk& chunk, Pairs pairs, const Matcher& matcher,
                                bool is_last) {
  const ColumnSet columns =
      logical::united(call_.node.needed, logical::columns_in(matcher.untested()));
  Chunk both = co_await side_.combine(chunk, std::move(pairs), columns, {});
  both.filters.assign(matcher.untested().begin(), matcher.untested().end());
  both.is_last = is_last;
  co_return co_await call_.emit(std::move(both));
}

Task<bool> PairJoin::emit(const Chunk& chunk, Pairs pairs, bool is_last) {
  const std::array pads = {join_.pads(0), join_.pads(1)};
  Chunk both = co_await side_.combine(chunk, std::move(pairs), call_.node.needed, pads);
  both.is_last = is_last;
  co_return co_await call_.emit(std::move(both));
}

// A flag that is set is only read, so a hot row does not contend.
Task<Done> PairJoin::note_matches(const Pairs& pairs, Buffer<u8>& probe_matched) {
  const auto set = [](u8& flag) {
    if (load_relaxed(flag) == 0) store_relaxed(flag, u8{1});
  };
  const Stretches::Body note = [&](size_t first, size_t count) {
    for (size_t pair = first; !probe_matched.empty() && pair < first + count; ++pair)
      set(probe_matched[pairs.probe_row(pair)]);
    for (size_t pair = first; !build_matched_.empty() && pair < first + count; ++pair)
      set(build_matched_[(*pairs.build)[pair]]);
  };
  co_return co_await Stretches(pairs.size()).run(note, call_.workers());
}

// They join the last pairs, since a grouping of one chunk has nothing to merge.
Task<Pairs> PairJoin::with_unmatched(Pairs pairs, const Buffer<u8>& probe_matched, bool is_last) {
  Workers& workers = call_.workers();
  const Buffer<u32> probe_rows = co_await unmatched_rows(probe_matched, workers);
  Buffer<u32> build_rows;
  if (is_last) {
    build_rows = co_await unmatched_rows(build_matched_, workers);
    build_matched_ = {};
  }
  if (probe_rows.empty() && build_rows.empty()) co_return pairs;
  const Buffer<u32> padding =
      co_await filled(std::max(probe_rows.size(), build_rows.size()), kNoRow, workers);
  if (!pairs.probe)
    pairs.probe = std::make_shared<Buffer<u32>>(co_await places_from(0, pairs.size(), workers));
  const std::array<std::span<const u32>, 3> probe = {*pairs.probe, probe_rows,
                                                     std::span(padding).first(build_rows.size())};
  pairs.probe = std::make_shared<Buffer<u32>>(co_await concatenate(probe, workers));
  const std::array<std::span<const u32>, 3> build = {
      *pairs.build, std::span(padding).first(probe_rows.size()), build_rows};
  pairs.build = std::make_shared<Buffer<u32>>(co_await concatenate(build, workers));
  co_return pairs;
}

Task<bool> PairJoin::probe_some(const Chunk& chunk, bool is_last) {
  Workers& workers = call_.workers();
  const std::span<const Matcher> matchers = co_await side_.matchers();
  Buffer<u8> probe_matched(join_.preserves(0) ? chunk.rows : 0, 0);
  Pairs last = no_pairs();
  for (const Matcher& matcher : matchers) {
    Candidates candidates = co_await matcher.find(chunk, ~u32{0}, workers);
    if (join_.kind == logical::JoinKind::Left && candidates.count.empty() && matchers.size() == 1 &&
        matcher.untested().empty()) {
      last = {nullptr, std::make_shared<Buffer<u32>>(std::move(candidates.first))};
      co_return co_await emit(chunk, std::move(last), is_last);
    }
    PairStream stream = co_await PairStream::of(matcher, candidates, 0, workers);
    while (!stream.is_done()) {
      Pairs pairs = co_await stream.next(std::min(step_, side_.most_pairs(chunk)), workers);
      step_ = std::min<u64>(2 * step_, kSegmentRows);
      const bool ends = stream.is_done() && &matcher == &matchers.back();
      if (join_.kind == logical::JoinKind::Inner) {
        if (!co_await emit_inner(chunk, std::move(pairs), matcher, is_last && ends))
          co_return false;
        continue;
      }
      pairs = co_await side_.passing(chunk, std::move(pairs), matcher);
      co_await note_matches(pairs, probe_matched);
      if (ends) {
        last = std::move(pairs);
      } else if (!co_await emit(chunk, std::move(pairs), false)) {
        co_return false;
      }
    }
  }
  if (join_.kind == logical::JoinKind::Inner) co_return true;
  last = co_await with_unmatched(std::move(last), probe_matched, is_last);
  co_return co_await emit(chunk, std::move(last), is_last);
}

Task<bool> PairJoin::probe(const Chunk& chunk) {
  for (u32 first = 0; first < chunk.rows;) {
    const auto count = static_cast<u32>(std::min<u64>(step_, chunk.rows - first));
    step_ = std::min<u64>(2 * step_, kSegmentRows);
    const Chunk some = co_await slice(chunk, first, count, call_.workers());
    first += count;
    if (!co_await probe_some(some, chunk.is_last && first == chunk.rows)) co_return false;
  }
  co_return true;
}

Task<bool> PairJoin::finish() {
  if (build_matched_.empty()) co_return true;
  const Buffer<u8> no_probe_rows;
  Pairs rest = co_await with_unmatched(no_pairs(), no_probe_rows, true);
  const Chunk nulls = empty_chunk(call_.input(0), call_.workers());
  co_return co_await emit(nulls, std::move(rest), true);
}

}  // namespace sluice::exec::join
