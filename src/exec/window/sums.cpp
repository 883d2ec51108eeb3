#include "exec/compute.h"
#include "exec/window/functions.h"
#include "physical/merge/statistics.h"

namespace sluice::exec::window {
namespace {

// The sums that a function needs, over one frame after another.
class Slider {
 public:
  Slider(const AggregateCall& call, const Vector& x, const Vector& y)
      : call_(call),
        parts_(physical::is_statistic(call) ? physical::sums_for(call) : std::vector{call}) {
    const auto values_of = [&](const ExprPtr& expr) { return expr == call.argument ? &x : &y; };
    for (const AggregateCall& part : parts_) {
      const Vector* const values = values_of(part.argument);
      const Vector* const partner = part.second ? values_of(part.second) : nullptr;
      const Vector* factor = part.kind == AggregateKind::Squares ? values : nullptr;
      if (part.kind == AggregateKind::Products) factor = partner;
      sums_.emplace_back(*values, partner, factor);
    }
  }

  Vector results(std::span<const Places> frames) {
    std::vector<physical::Accumulator> totals(parts_.begin(), parts_.end());
    for (physical::Accumulator& total : totals) total.resize(frames.size());
    Buffer<u32> picks(frames.size());
    u32 distinct = 0;
    for (size_t index = 0; index < frames.size(); ++index) {
      if (index == 0 || frames[index] != frame_) {
        move_to(frames[index]);
        for (size_t part = 0; part < sums_.size(); ++part) totals[part].add(distinct, sums_[part]);
        ++distinct;
      }
      picks[index] = distinct - 1;
    }
    const Vector found = physical::is_statistic(call_)
                             ? physical::compute_statistic(call_, totals, distinct)
                             : std::move(totals.front()).finish().values;
    return found.take(picks);
  }

 private:
  void change(u32 first, u32 end, int sign) {
    for (physical::RunningSum& sum : sums_) {
      for (u32 place = first; place < end; ++place) sum.change(place, sign);
    }
  }

  // A frame of months may step back.
  void move_to(Places next) {
    change(frame_.first, std::min(frame_.end, next.first), -1);
    change(std::max(frame_.first, next.end), frame_.end, -1);
    change(next.first, std::min(next.end, frame_.first), 1);
    change(std::max(next.first, frame_.end), next.end, 1);
    frame_ = next;
  }

  const AggregateCall& call_;
  std::vector<AggregateCall> parts_;
  std::vector<physical::RunningSum> sums_;
  Places frame_;
};

}  // namespace

Task<ChunkColumn> sum_in_frames(const WindowCall& window, Sorted sorted) {
  const AggregateCall& call = window.call;
  const Frames frames = co_await Frames::of(window, sorted);
  if (!physical::is_statistic(call)) {
    const ColumnPtr by_row = co_await compute(sorted.chunk, call.argument, sorted.workers);
    ColumnPtr values = co_await gather(*by_row, sorted.layout.rows, false, sorted.workers);
    ColumnPtr sums = co_await sum_by_prefixes(window, std::move(values), frames, sorted);
    if (sums) co_return ChunkColumn{.column = std::move(sums)};
  }
  const Vector x = co_await sorted.all_by_place(call.argument);
  const Vector y = co_await sorted.all_by_place(call.second);
  // Each thread slides through one run of blocks, since the first frame of a run is summed in full.
  const size_t run = ceil_div<size_t>(sorted.blocks(), sorted.workers.size());
  std::vector<std::optional<Slider>> sliders(sorted.workers.size());
  const Sorted::BlockValues slide = [&](const Block& block, unsigned thread) {
    if (block.number % run == 0) sliders[thread].emplace(call, x, y);
    return sliders[thread].value().results(frames.in(block));
  };
  co_return ChunkColumn{.column = co_await sorted.to_column(call.type, call.type, slide, run)};
}

}  // namespace sluice::exec::window
