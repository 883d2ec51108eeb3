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

// Each thread slides through one stretch, since the first frame of a stretch is summed in full.
Task<Vector> sum_in_frames(const WindowCall& window, Sorted sorted) {
  constexpr size_t kBlock = 4096;
  const Vector x = co_await values_by_place(window.call.argument, sorted);
  const Vector y = co_await values_by_place(window.call.second, sorted);
  const Buffer<Places> frames = co_await find_frames(window, sorted);
  std::vector<Batch> blocks(ceil_div(frames.size(), kBlock));
  const size_t each = ceil_div<size_t>(blocks.size(), sorted.workers.size());
  const Workers::Body slide = [&](size_t stretch, unsigned) {
    Slider slider(window.call, x, y);
    for (size_t block = stretch * each; block < std::min((stretch + 1) * each, blocks.size());
         ++block) {
      sorted.workers.throw_if_cancelled();
      blocks[block].rows = std::min(kBlock, frames.size() - (block * kBlock));
      blocks[block].columns.push_back(
          slider.results(std::span(frames).subspan(block * kBlock, blocks[block].rows)));
    }
  };
  co_await sorted.workers.run(ceil_div(blocks.size(), each), slide);
  Batch whole = co_await concatenate_batches(std::move(blocks), sorted.workers);
  co_return std::move(whole.columns.front());
}

}  // namespace sluice::exec::window
