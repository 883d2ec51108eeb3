// Aggregates that need all of a frame's values. Neighbouring places with the same frame share one
// result, so a whole partition is read once.
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "exec/window/functions.h"
#include "exec/window/sorted_places.h"
#include "function/scalar/elementary.h"
#include "physical/merge/quantile.h"
#include "physical/merge/value_bags.h"
#include "types/ordinal.h"

namespace sluice::exec::window {
namespace {

// Places that have a value.
using Bag = std::span<const KeyedPlace>;

// The values of one frame after another.
class FrameBag {
 public:
  FrameBag(const AggregateCall& call, const Vector& values, std::span<const u64> keys)
      : call_(&call), values_(&values), keys_(keys) {}

  // The next frames are these pieces, whatever places are given.
  void use_pieces(const Pieces* pieces) { pieces_ = pieces; }

  const SortedPlaces& sorted(Places frame) {
    const u128 steps =
        magnitude(i64{frame.first} - frame_.first) + magnitude(i64{frame.end} - frame_.end);
    if (steps > frame.size() / 4 || pieces_ != nullptr) {
      frame_ = frame;
      list(frame);
      sorted_ = SortedPlaces(std::exchange(listed_, {}));
      return sorted_;
    }
    slide(frame_, frame, [this](Places own, int sign) {
      list(own);
      for (const KeyedPlace item : listed_) sign < 0 ? sorted_.erase(item) : sorted_.insert(item);
    });
    return sorted_;
  }

  // In the order of the values if the aggregate needs that, and else of the places.
  Bag all(Places frame) {
    const bool wants_sorted = call_->kind < AggregateKind::StringAgg;
    if (!wants_sorted && !call_->distinct) {
      list(frame);
      return listed_;
    }
    const std::span<const SortedPlaces::Run> runs = sorted(frame).runs();
    if (runs.size() == 1 && !call_->distinct) return runs[0];
    listed_.clear();
    for (const Bag run : runs) listed_.insert(listed_.end(), run.begin(), run.end());
    if (call_->distinct)
      listed_.erase(std::ranges::unique(listed_, {}, &KeyedPlace::key).begin(), listed_.end());
    if (!wants_sorted) std::ranges::sort(listed_, {}, &KeyedPlace::place);
    return listed_;
  }

 private:
  void list(Places places) {
    listed_.clear();
    for (const Places own : pieces_ != nullptr ? *pieces_ : Pieces{places}) {
      for (u32 place = own.first; place < own.end; ++place) {
        if (values_->valid(place)) listed_.push_back({keys_[place], place});
      }
    }
  }

  const AggregateCall* call_;
  const Vector* values_;
  std::span<const u64> keys_;
  const Pieces* pieces_ = nullptr;
  Places frame_;  // That of `sorted_`.
  SortedPlaces sorted_;
  SortedPlaces::Run listed_;
};

// Calls `body(first, count)` for each run of equal values.
template <typename Body>
void for_equal_values(Bag bag, Body body) {
  for (size_t first = 0, end = 0; first < bag.size(); first = end) {
    while (end < bag.size() && bag[end].key == bag[first].key) ++end;
    body(bag[first], end - first);
  }
}

// Of values that are equally frequent, the one that comes first.
u32 place_of_mode(Bag bag) {
  size_t most = 0;
  u32 best = 0;
  for_equal_values(bag, [&](KeyedPlace first, size_t count) {
    if (count < most || (count == most && first.place > best)) return;
    most = count;
    best = first.place;
  });
  return best;
}

double entropy_of(Bag bag) {
  double bits = 0;
  const auto all = static_cast<double>(bag.size());
  for_equal_values(bag, [&](KeyedPlace, size_t count) {
    const auto own = static_cast<double>(count);
    bits += own / all * elementary::elementary_log2(all / own);
  });
  return bits;
}

// The first value that has the fraction of all at or before it.
template <typename Ranked>
u32 place_of_quantile(const AggregateCall& call, const Ranked& bag) {
  const auto count = static_cast<double>(bag.size());
  auto rank = static_cast<size_t>(count - std::floor(count - (count * std::abs(call.fraction))));
  if (call.second) {
    rank = static_cast<size_t>(ceil_div(magnitude(call.second->values->integer(0)) * bag.size(),
                                        magnitude(power_of_ten(call.second->type.scale))));
  }
  rank = std::max<size_t>(rank, 1);
  return bag[call.fraction < 0 ? bag.size() - rank : rank - 1].place;
}

template <typename Ranked>
void write_interpolated(const Vector& values, const Ranked& bag, double fraction, Vector& out,
                        size_t at) {
  const physical::QuantilePlace place(bag.size(), fraction);
  physical::write_quantile(values, bag[static_cast<size_t>(place.from)].place,
                           bag[static_cast<size_t>(place.to)].place, place.share, out, at);
}

void copy_value(const Vector& values, u32 place, Vector& out, size_t at) {
  with_storage(out.type().storage(),
               [&]<typename T>(T) { out.values<T>()[at] = values.values<T>()[place]; });
}

template <typename Ranked>
void write_any_quantile(const AggregateCall& call, const Vector& values, const Ranked& bag,
                        Vector& out, size_t at) {
  if (bag.size() == 0) return;
  out.set_state(at, State::Valid);
  if (call.kind == AggregateKind::Quantile)
    return write_interpolated(values, bag, call.fraction, out, at);
  copy_value(values, place_of_quantile(call, bag), out, at);
}

// The median of the distances from the median. The values are floats or decimals.
void write_median_deviation(const Vector& values, Bag bag, Vector& out, size_t at) {
  const Type type = values.type();
  Vector median(type, 1);
  write_interpolated(values, bag, 0.5, median, 0);
  Vector distances(type, bag.size());
  const physical::QuantilePlace middle(bag.size(), 0.5);
  with_storage(type.storage(), [&]<typename T>(T) {
    if constexpr (!std::is_same_v<T, std::string_view>) {
      const std::span<T> all = distances.values<T>();
      std::ranges::transform(bag, all.begin(), [&](KeyedPlace own) -> T {
        const T value = values.values<T>()[own.place];
        if constexpr (std::is_same_v<T, double>) {
          const double distance = std::abs(value - median.values<T>()[0]);
          return type.id == TypeId::Float ? static_cast<float>(distance) : distance;
        } else {
          const auto [low, high] = std::minmax(value, median.values<T>()[0]);
          return low < 0 && high > kMaxI128 + low ? static_cast<T>(kMaxI128) : high - low;
        }
      });
      const auto upper = all.begin() + static_cast<std::ptrdiff_t>(middle.to);
      std::nth_element(all.begin(), upper, all.end(), sql_less<T>);
      if (middle.from != middle.to)
        std::iter_swap(upper - 1, std::max_element(all.begin(), upper, sql_less<T>));
    }
  });
  if (!type.is_real() && distances.integer(static_cast<size_t>(middle.to)) > type.range().high)
    fail(ErrorKind::Data, "overflow: a distance in mad does not fit {}", type.name());
  physical::write_quantile(distances, static_cast<u32>(middle.from), static_cast<u32>(middle.to),
                           middle.share, out, at);
}

std::string_view join_into(Vector& out, const Vector& values, Bag bag, std::string_view separator) {
  const std::span<const std::string_view> texts = values.values<std::string_view>();
  u64 bytes = u64{separator.size()} * (bag.size() - 1);
  for (const KeyedPlace own : bag) bytes += texts[own.place].size();
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  char* const start = out.allocate(static_cast<size_t>(bytes));
  char* next = start;
  for (const KeyedPlace& own : bag) {
    if (&own != bag.data()) next = std::ranges::copy(separator, next).out;
    next = std::ranges::copy(texts[own.place], next).out;
  }
  return {start, next};
}

// Skewness or kurtosis, from the distances to the mean. Nothing for too few values.
std::optional<double> shape_of(const AggregateCall& call, std::span<const double> values, Bag bag) {
  const bool is_skewness = call.kind == AggregateKind::Skewness;
  const auto n = static_cast<double>(bag.size());
  if (n < (is_skewness ? 3 : 4) && call.of_sample) return std::nullopt;
  // Measured from one of them, equal values have no spread at all.
  const double origin = values[bag[0].place];
  double mean = 0;
  for (const KeyedPlace own : bag) mean += values[own.place] - origin;
  mean /= n;
  double second = 0;
  double higher = 0;
  for (const KeyedPlace own : bag) {
    const double distance = values[own.place] - origin - mean;
    second += distance * distance;
    higher += distance * distance * (is_skewness ? distance : distance * distance);
  }
  if (second == 0 || n == 1) return is_skewness ? std::optional<double>(NAN) : std::nullopt;
  const double ratio = higher / second / (is_skewness ? std::sqrt(second / n) : second / n);
  if (!std::isfinite(ratio))
    fail(ErrorKind::Data, "the {} is out of range", is_skewness ? "skewness" : "kurtosis");
  if (is_skewness) return ratio * std::sqrt(n * (n - 1)) / (n - 2);
  if (!call.of_sample) return ratio - 3;
  return (n - 1) * (((n + 1) * ratio) - (3 * (n - 1))) / ((n - 2) * (n - 3));
}

i128 combined_bits(AggregateKind kind, const Vector& values, Bag bag) {
  i128 bits = kind == AggregateKind::BitAnd ? -1 : 0;
  for (const KeyedPlace own : bag) bits = combine_bits(kind, bits, values.integer(own.place));
  return bits;
}

// The row of `out` is NULL so far.
void write_holistic(const AggregateCall& call, const Vector& values, FrameBag& bags, Places frame,
                    Vector& out, size_t at) {
  using Kind = AggregateKind;
  if (call.kind == Kind::Count) {
    out.set_state(at, State::Valid);
    return out.set_integer(at, bags.sorted(frame).distinct_keys());
  }
  if (call.kind == Kind::Quantile || call.kind == Kind::DiscreteQuantile) {
    if (call.distinct) return write_any_quantile(call, values, bags.all(frame), out, at);
    return write_any_quantile(call, values, bags.sorted(frame), out, at);
  }
  const Bag bag = bags.all(frame);
  if (bag.empty() && call.kind != Kind::Entropy) return;
  out.set_state(at, State::Valid);
  switch (call.kind) {
    case Kind::MedianDeviation: return write_median_deviation(values, bag, out, at);
    case Kind::Mode: return copy_value(values, place_of_mode(bag), out, at);
    case Kind::Entropy: out.values<double>()[at] = entropy_of(bag); return;
    case Kind::StringAgg:
      out.values<std::string_view>()[at] =
          join_into(out, values, bag, call.second->values->values<std::string_view>()[0]);
      return;
    case Kind::Product: {
      double& product = out.values<double>()[at] = 1;
      for (const KeyedPlace own : bag) product *= values.values<double>()[own.place];
      return;
    }
    case Kind::Skewness:
    case Kind::Kurtosis: {
      const std::optional<double> shape = shape_of(call, values.values<double>(), bag);
      out.values<double>()[at] = shape.value_or(0);
      return out.set_state(at, shape ? State::Valid : State::Null);
    }
    default: return out.set_integer(at, combined_bits(call.kind, values, bag));
  }
}

// Codes would tell -0.0 from 0.0.
Buffer<u64> keys_of(const ByPlace& source, const Vector& values) {
  Buffer<u64> keys(values.size(), 0);
  if (values.type().is_real()) {
    std::ranges::transform(values.values<double>(), keys.begin(), [](double x) {
      return static_cast<u64>(ordinal_of(x + 0.0)) ^ (u64{1} << 63);
    });
  } else if (source.column) {
    source.column->codes().visit(
        [&](const auto* codes) { std::copy_n(codes, keys.size(), keys.data()); });
  }
  return keys;
}

}  // namespace

Task<ChunkColumn> compute_holistic(const WindowCall& window, Sorted sorted) {
  const AggregateCall& call = window.call;
  const bool compares = call.kind != AggregateKind::StringAgg || call.distinct;
  const ByPlace source =
      co_await sorted.by_place(call.argument, compares ? TextOrder::Sorted : TextOrder::Any);
  const Vector values = co_await sorted.decoded(source);
  const Buffer<u64> keys = keys_of(source, values);
  const Frames finder = co_await Frames::of(window, sorted);
  Buffer<Places> frames(sorted.layout.size());
  Buffer<Pieces> pieces(finder.excludes() ? frames.size() : 0);
  const Sorted::BlockBody find = [&](const Block& block, unsigned) {
    if (!pieces.empty())
      std::ranges::copy(finder.pieces_in(block), pieces.data() + block.places.first);
    std::ranges::copy(finder.in(block), frames.data() + block.places.first);
  };
  co_await sorted.for_blocks(find);

  const auto results = std::make_shared<Buffer<u32>>(frames.size());
  size_t count = 0;
  for (size_t place = 0; place < frames.size(); ++place) {
    if (count == 0 || !pieces.empty() || frames[place] != frames[count - 1])
      frames[count++] = frames[place];
    (*results)[sorted.layout.rows[place]] = static_cast<u32>(count - 1);
  }

  // A few large groups must still be shared among the threads.
  const size_t each = std::min<size_t>(ceil_div<size_t>(count, 8 * sorted.workers.size()), 4096);
  std::vector<u32> sizes(ceil_div(count, each), static_cast<u32>(each));
  sizes.back() = static_cast<u32>(count - (each * (sizes.size() - 1)));
  const auto builder = make_column_builder(call.type, sizes, sorted.workers);
  std::vector<FrameBag> bags(sorted.workers.size(), FrameBag(call, values, keys));
  const Workers::Body compute_part = [&](size_t part, unsigned thread) {
    Vector out = Vector::nulls(call.type, sizes[part]);
    for (size_t at = 0; at < out.size(); ++at) {
      sorted.workers.throw_if_cancelled();
      if (!pieces.empty()) bags[thread].use_pieces(&pieces[(part * each) + at]);
      write_holistic(call, values, bags[thread], frames[(part * each) + at], out, at);
    }
    builder->add({part, thread}, out);
  };
  co_await sorted.workers.run(sizes.size(), compute_part);
  co_return ChunkColumn{.column = builder->finish(), .rows = results};
}

}  // namespace sluice::exec::window
