#include "exec/compute.h"
#include "exec/window/functions.h"
#include "physical/merge/fixed_point.h"
#include "physical/merge/statistics.h"

namespace sluice::exec::window {
namespace {

// A statistic over one frame after another, of finite values whose sums are short.
class ShortSlider {
 public:
  // Each argument's unit is 2 to its exponent.
  ShortSlider(const AggregateCall& call, const Vector& x, const Vector& y, std::array<int, 2> units)
      : call_(call), x_(x), y_(call.second ? y : x), units_{units[0], units[call.second ? 1 : 0]} {
    sums_.exponents = {units_[0], units_[0] + units_[1], units_[1], 2 * units_[0], 2 * units_[1]};
  }

  Vector results(const Frames& finder, const Block& block) {
    const Buffer<Places> frames = finder.in(block);
    const auto sums_of = [&, xs = x_.values<double>(),
                          ys = y_.values<double>()](size_t index) -> const physical::ShortSums& {
      slide(frame_, frames[index], [&](Places own, int sign) {
        for (u32 place = own.first; place < own.end; ++place) {
          if (x_.valid(place) && y_.valid(place)) change(xs[place], ys[place], sign);
        }
      });
      return sums_;
    };
    return physical::compute_statistic(call_, frames.size(), sums_of);
  }

 private:
  void change(double x, double y, int sign) {
    using namespace physical;
    const i128 a = in_units(x, units_[0]);
    const i128 b = call_.second ? in_units(y, units_[1]) : a;
    const i128 signed_a = sign < 0 ? -a : a;
    sums_.count += static_cast<u64>(sign);
    sums_.sums[SumOfX] += ShortSum::of(signed_a);
    sums_.sums[SumOfProducts] += ShortSum::product(signed_a, b);
    if (!call_.second) return;
    const i128 signed_b = sign < 0 ? -b : b;
    sums_.sums[SumOfY] += ShortSum::of(signed_b);
    sums_.sums[SquaresOfX] += ShortSum::product(signed_a, a);
    sums_.sums[SquaresOfY] += ShortSum::product(signed_b, b);
  }

  const AggregateCall& call_;
  const Vector& x_;
  const Vector& y_;
  std::array<int, 2> units_;
  physical::ShortSums sums_;
  Places frame_;
};

// Any sum or statistic over one frame after another.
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

  Vector results(const Frames& finder, const Block& block) {
    return finder.excludes() ? results_of(finder.pieces_in(block)) : results_of(finder.in(block));
  }

 private:
  template <typename Frame>
  Vector results_of(const Buffer<Frame>& frames) {
    std::vector<physical::Accumulator> totals(parts_.begin(), parts_.end());
    for (physical::Accumulator& total : totals) total.resize(frames.size());
    Buffer<u32> picks(frames.size());
    u32 distinct = 0;
    for (size_t index = 0; index < frames.size(); ++index) {
      if (index == 0 || frames[index] != frames[index - 1]) {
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

  void move_to(Places frame, size_t piece = 0) {
    slide(pieces_.at(piece), frame, [this](Places own, int sign) { change(own, sign); });
  }
  void move_to(const Pieces& pieces) {
    for (size_t piece = 0; piece < pieces.size(); ++piece) move_to(pieces[piece], piece);
  }

  void change(Places places, int sign) {
    for (physical::RunningSum& sum : sums_) {
      for (u32 place = places.first; place < places.end; ++place) sum.change(place, sign);
    }
  }

  const AggregateCall& call_;
  std::vector<AggregateCall> parts_;
  std::vector<physical::RunningSum> sums_;
  Pieces pieces_;  // Just the first, without an exclusion.
};

// Each thread slides through one run of blocks, since the first frame of a run is summed in full.
template <typename AnySlider>
Task<ChunkColumn> slide_through(const AnySlider& fresh, Type type, const Frames& frames,
                                Sorted sorted) {
  const size_t run = ceil_div<size_t>(sorted.blocks(), sorted.workers.size());
  std::vector<std::unique_ptr<AnySlider>> sliders(sorted.workers.size());
  const Sorted::BlockValues results = [&](const Block& block, unsigned thread) {
    if (block.number % run == 0) sliders[thread] = std::make_unique<AnySlider>(fresh);
    return sliders[thread]->results(frames, block);
  };
  ColumnPtr column = co_await sorted.to_column(type, type, results, run);
  co_return ChunkColumn{.column = std::move(column)};
}

// The exponent of the values' unit, if their squares have short sums.
std::optional<int> short_unit(const ByPlace& values) {
  if (!values.column) return std::nullopt;
  const ExponentRange& range = values.column->exponents();
  if (range.non_finite || 2 * physical::bits_of(range) > physical::ShortSum::kMostProductBits)
    return std::nullopt;
  return physical::unit_of(range);
}

}  // namespace

Task<ChunkColumn> sum_in_frames(const WindowCall& window, Sorted sorted) {
  const AggregateCall& call = window.call;
  const Frames frames = co_await Frames::of(window, sorted);
  ByPlace first = co_await sorted.by_place(call.argument);
  ByPlace second = co_await sorted.by_place(call.second);
  if (!physical::is_statistic(call)) {
    if (!first.column) first.column = co_await compute(sorted.chunk, call.argument, sorted.workers);
    ColumnPtr sums;
    if (!frames.excludes()) sums = co_await sum_by_prefixes(window, first.column, frames, sorted);
    if (sums) co_return ChunkColumn{.column = std::move(sums)};
  }
  const std::optional<int> x_unit = physical::is_statistic(call) ? short_unit(first) : std::nullopt;
  const std::optional<int> y_unit = call.second ? short_unit(second) : x_unit;
  const Vector x = co_await sorted.decoded(std::move(first));
  const Vector y = co_await sorted.decoded(std::move(second));
  if (x_unit && y_unit && !frames.excludes()) {
    const ShortSlider slider(call, x, y, {*x_unit, *y_unit});
    co_return co_await slide_through(slider, call.type, frames, sorted);
  }
  const Slider slider(call, x, y);
  co_return co_await slide_through(slider, call.type, frames, sorted);
}

}  // namespace sluice::exec::window
