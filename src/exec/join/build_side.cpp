#include "exec/join/build_side.h"

#include "base/stretches.h"
#include "exec/scan/select.h"
#include "logical/columns.h"

namespace sluice::exec::join {

BuildSide::BuildSide(Chunk rows, std::span<const ExprPtr> conditions, Wanted wanted,
                     const logical::Node& join, Execution& execution)
    : rows_(std::move(rows)), wanted_(wanted), join_(join), execution_(execution) {
  const ColumnSet& probe = join.inputs[0]->needed;
  alternatives_ =
      alternatives_of(conditions, probe, join.inputs[1]->needed, wanted != Wanted::AnyMatch);
  // The nearest row is chosen among all of equal key.
  if (join.as<logical::Join>()->kind == logical::JoinKind::AsOf && alternatives_.size() > 1)
    alternatives_ = {{.others = {conditions.begin(), conditions.end()}}};
}

Task<std::span<const Matcher>> BuildSide::matchers() {
  const auto& join = *join_.as<logical::Join>();
  const auto nearest = join.kind == logical::JoinKind::AsOf ? join.test : std::nullopt;
  while (rows_.rows != 0 && matchers_.size() < alternatives_.size()) {
    matchers_.push_back(co_await Matcher::build(rows_, alternatives_[matchers_.size()], nearest,
                                                wanted_ == Wanted::AnyMatch, execution_.workers));
    execution_.note_method(join_, matchers_.front().method());
  }
  co_return matchers_;
}

u64 BuildSide::most_pairs(const Chunk& probe) const {
  // Groups of one chunk need no merging, so a join that makes few more rows than it read gives one.
  constexpr u64 kUsualPairs = u64{1} << 22;
  constexpr u64 kBytesOfPair = 128;
  const u64 usual = std::max(kUsualPairs, (u64{probe.rows} + rows_.rows) * 3 / 2);
  return std::clamp<u64>(std::min(usual, execution_.workers.budget().limit() / kBytesOfPair), 1,
                         kSegmentRows / 2);
}

Task<Chunk> BuildSide::combine(Chunk probe, Pairs pairs, ColumnSet columns,
                               std::array<bool, 2> pads) const {
  Chunk build = rows_;
  probe.keep(columns);
  build.keep(columns);
  if (pairs.probe)
    probe = co_await take(std::move(probe), pairs.probe, pads[0], execution_.workers);
  build = co_await take(std::move(build), pairs.build, pads[1], execution_.workers);
  probe.add(std::move(build.columns));
  probe.origin = {.node = &join_, .streamed = probe.origin.streamed};
  probe.is_last = false;
  co_return probe;
}

Task<Pairs> BuildSide::passing(const Chunk& probe, Pairs pairs, const Matcher& matcher) const {
  if (matcher.untested().empty() || pairs.size() == 0) co_return pairs;
  const ColumnSet read = logical::columns_in(matcher.untested());
  Chunk both = co_await combine(probe, pairs, read, {});
  both.filters.assign(matcher.untested().begin(), matcher.untested().end());
  std::optional<Buffer<u32>> kept = co_await find_rows(both, {}, {}, execution_);
  if (!kept) co_return pairs;
  Workers& workers = execution_.workers;
  pairs.build = std::make_shared<Buffer<u32>>(co_await items_at(*pairs.build, *kept, workers));
  if (pairs.probe) kept = co_await items_at(*pairs.probe, *kept, workers);
  pairs.probe = std::make_shared<Buffer<u32>>(std::move(*kept));
  co_return pairs;
}

// Returns whether no row has had two matches.
Task<bool> BuildSide::note_pairs(const Chunk& probe, const Matcher& matcher, PairStream pairs,
                                 Buffer<u32>& matches) const {
  std::atomic<bool> is_single = true;
  while (!pairs.is_done() && (is_single || wanted_ == Wanted::AnyMatch)) {
    Pairs some = co_await pairs.next(most_pairs(probe), execution_.workers);
    some = co_await passing(probe, std::move(some), matcher);
    // A row's pairs are together, and only the first of them writes.
    const Stretches::Body note = [&](size_t first, size_t count) {
      bool repeats = false;
      for (size_t pair = first; pair < first + count; ++pair) {
        const u32 row = some.probe_row(pair);
        const bool follows = pair != 0 && some.probe_row(pair - 1) == row;
        const bool is_first = !follows && matches[row] == kNoRow;
        if (is_first) matches[row] = (*some.build)[pair];
        repeats |= !is_first;
      }
      if (repeats) is_single = false;
    };
    co_await Stretches(some.size()).run(note, execution_.workers);
  }
  co_return is_single.load();
}

// Each round tests more of the candidates of the rows that still have no match.
Task<Done> BuildSide::note_any_match(const Chunk& probe, const Matcher& matcher,
                                     Candidates candidates, Buffer<u32>& matches) const {
  constexpr u64 kGrowth = 4;
  const Buffer<u32> counts = std::exchange(candidates.count, Buffer<u32>(probe.rows));
  for (u64 tested = 0, more = matcher.untested().empty() ? 1 : 2;;
       tested += std::exchange(more, kGrowth * more)) {
    const Stretches::Body choose = [&](size_t first, size_t count) {
      for (size_t row = first; row < first + count; ++row) {
        const u64 left =
            matches[row] == kNoRow ? counts[row] - std::min<u64>(counts[row], tested) : 0;
        candidates.count[row] = static_cast<u32>(std::min(left, more));
      }
    };
    co_await Stretches(probe.rows).run(choose, execution_.workers);
    PairStream pairs =
        co_await PairStream::of(matcher, candidates, static_cast<u32>(tested), execution_.workers);
    if (pairs.is_done()) break;
    co_await note_pairs(probe, matcher, std::move(pairs), matches);
    if (matcher.untested().empty()) break;
  }
  co_return Done{};
}

Task<std::optional<Buffer<u32>>> BuildSide::find_matches(const Chunk& probe) {
  Workers& workers = execution_.workers;
  const std::span<const Matcher> all = co_await matchers();
  if (all.empty()) co_return co_await filled(probe.rows, kNoRow, workers);
  Buffer<u32> matches;
  for (const Matcher& matcher : all) {
    const u32 enough = matcher.untested().empty() ? 2 : ~u32{0};
    Candidates candidates = co_await matcher.find(probe, enough, workers);
    if (candidates.count.empty() && all.size() == 1 && matcher.untested().empty())
      co_return std::move(candidates.first);
    if (matches.empty()) matches = co_await filled(probe.rows, kNoRow, workers);
    if (wanted_ == Wanted::AnyMatch && !candidates.count.empty()) {
      co_await note_any_match(probe, matcher, std::move(candidates), matches);
      continue;
    }
    PairStream pairs = co_await PairStream::of(matcher, candidates, 0, workers);
    if (wanted_ != Wanted::AnyMatch && matcher.untested().empty() && pairs.left() > probe.rows)
      co_return std::nullopt;
    const bool is_single = co_await note_pairs(probe, matcher, std::move(pairs), matches);
    if (!is_single && wanted_ != Wanted::AnyMatch) co_return std::nullopt;
  }
  co_return matches;
}

}  // namespace sluice::exec::join
