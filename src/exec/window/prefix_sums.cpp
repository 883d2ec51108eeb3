// A frame's total is that of all the places before its end, less that of those before its start.
// Totals are exact, in 128 bits that may wrap, so nothing is lost by subtracting.
#include "base/stretches.h"
#include "exec/window/functions.h"
#include "function/bounds.h"
#include "function/narrowing.h"
#include "physical/merge/fixed_point.h"

namespace sluice::exec::window {
namespace {

constexpr u32 kCheckpointPlaces = 256;

struct Total {
  u128 sum = 0;
  u32 count = 0;
};

// Totals of values in units of 2^low, or of their own last digit.
class Prefixes {
 public:
  Prefixes(const Column& values, int low) : values_(values), low_(low) {}

  Task<Done> set_checkpoints(Workers& workers) {
    checkpoints_.resize((values_.rows() / kCheckpointPlaces) + 1);
    const Stretches::Body total = [&](size_t first, size_t count) {
      Buffer<Total> running(kCheckpointPlaces + 1);
      for (size_t index = first; index < first + count; ++index) {
        running[0] = {};
        run_from(static_cast<u32>(index) * kCheckpointPlaces, running);
        checkpoints_[index + 1] = running.back();
      }
    };
    co_await Stretches(checkpoints_.size() - 1, 64).run(total, workers);
    for (size_t index = 1; index < checkpoints_.size(); ++index) {
      checkpoints_[index].sum += checkpoints_[index - 1].sum;
      checkpoints_[index].count += checkpoints_[index - 1].count;
    }
    co_return Done{};
  }

  // Reads the totals before places that mostly ascend.
  class Cursor {
   public:
    explicit Cursor(const Prefixes& prefixes) : prefixes_(prefixes) {}

    const Total& before(u32 place) {
      if (place / kCheckpointPlaces != checkpoint_) load(place / kCheckpointPlaces);
      return totals_[place % kCheckpointPlaces];
    }

   private:
    void load(u32 checkpoint) {
      checkpoint_ = checkpoint;
      const u32 first = checkpoint * kCheckpointPlaces;
      totals_[0] = prefixes_.checkpoints_[checkpoint];
      const u32 count = std::min(kCheckpointPlaces, prefixes_.values_.rows() - first + 1);
      prefixes_.run_from(first, std::span(totals_).first(count));
    }

    const Prefixes& prefixes_;
    u32 checkpoint_ = ~u32{0};
    std::array<Total, kCheckpointPlaces> totals_;
  };

 private:
  // Fills in the totals after the first, which is that before this place.
  void run_from(u32 first, std::span<Total> totals) const {
    const Encoding& encoding = values_.encoding();
    std::array<u64, kCheckpointPlaces> codes;
    const size_t count = totals.size() - 1;
    values_.codes().read(first, std::span(codes).first(count));
    const auto run = [&](auto addend) {
      Total total = totals[0];
      for (size_t i = 0; i < count; ++i) {
        const bool counts = codes[i] != encoding.null_code;
        total.sum += counts ? addend(i) : 0;
        total.count += counts ? 1 : 0;
        totals[i + 1] = total;
      }
    };
    if (!encoding.type.is_real())
      return run([&](size_t i) { return static_cast<u128>(encoding.ordinal(codes[i])); });
    std::array<double, kCheckpointPlaces> reals;
    encoding.decode(codes.data(), std::span(reals).first(count));
    run([&](size_t i) { return static_cast<u128>(physical::in_units(reals[i], low_)); });
  }

  const Column& values_;
  int low_;
  Buffer<Total> checkpoints_;
};

template <typename Finish>
Vector totals_of(const Prefixes& prefixes, std::span<const Places> frames, Type type,
                 Finish finish) {
  Vector result(type, frames.size());
  const auto out = result.values<decltype(finish(0, 0))>();
  Prefixes::Cursor starts(prefixes);
  Prefixes::Cursor ends(prefixes);
  for (size_t index = 0; index < frames.size(); ++index) {
    const Total& start = starts.before(frames[index].first);
    const Total& end = ends.before(frames[index].end);
    const u32 count = end.count - start.count;
    out[index] = finish(static_cast<i128>(end.sum - start.sum), std::max(count, 1U));
    if (count == 0) result.set_state(index, State::Null);
  }
  return result;
}

}  // namespace

Task<ColumnPtr> sum_by_prefixes(const WindowCall& window, ColumnPtr values, const Frames& frames,
                                Sorted sorted) {
  constexpr int kMostScale = 9;  // Ten to this, times a count, fits 64 bits.
  const Encoding& encoding = values->encoding();
  const bool averages = window.call.kind == AggregateKind::Avg;
  const ValueBounds bounds = bounds_of(*values);
  const ExponentRange& exponents = bounds.exponents;
  const int low = physical::unit_of(exponents);
  const u128 largest = std::max(magnitude(bounds.range.low), magnitude(bounds.range.high));
  const int bits = bits_in(values->rows()) +
                   (encoding.type.is_real() ? physical::bits_of(exponents) : bits_in(largest));
  if (encoding.dictionary || bits > 126 || exponents.non_finite ||
      std::abs(low) > physical::kSafeExponent || (averages && encoding.type.scale > kMostScale))
    co_return nullptr;

  Prefixes prefixes(*values, low);
  co_await prefixes.set_checkpoints(sorted.workers);
  const Type type = window.call.type;
  const Type made = narrowest(type, {-(i128{1} << bits), i128{1} << bits});
  const auto as_real = [averages, unit = power_of_two(low),
                        one = static_cast<u64>(power_of_ten(encoding.type.scale))](i128 sum,
                                                                                   u64 count) {
    return physical::quotient(sum, averages ? count * one : 1) * unit;
  };
  const Sorted::BlockValues sum = [&](const Block& block, unsigned) {
    const Buffer<Places> own = frames.in(block);
    if (type.is_real()) return totals_of(prefixes, own, type, as_real);
    if (made == type) return totals_of(prefixes, own, type, [](i128 total, u64) { return total; });
    return totals_of(prefixes, own, made, [](i128 total, u64) { return static_cast<i64>(total); });
  };
  co_return co_await sorted.to_column(made, type, sum);
}

}  // namespace sluice::exec::window
