#include <algorithm>

#include "exec/sort/sort.h"
#include "exec/window/functions.h"

namespace sluice::exec::window {
namespace {

using Kind = WindowCall::Kind;

// The places that count: those with a value, or all of them.
class Counted {
 public:
  Counted(u32 places, const Vector& values) : before_(places + 1) {
    before_[0] = 0;
    for (u32 place = 0; place < places; ++place) {
      if (values.valid(place)) places_.push_back(place);
      before_[place + 1] = static_cast<u32>(places_.size());
    }
  }

  [[nodiscard]] u32 count(Places within) const {
    return before_[within.end] - before_[within.first];
  }

  // From 1.
  [[nodiscard]] std::optional<u32> nth(Places within, u64 number, bool from_end) const {
    if (number == 0 || number > count(within)) return std::nullopt;
    const auto steps = static_cast<u32>(number);
    return places_[from_end ? before_[within.end] - steps : before_[within.first] + steps - 1];
  }

 private:
  Buffer<u32> before_;
  Buffer<u32> places_;
};

std::optional<u32> shifted(u32 place, i64 amount, Kind kind, Places partition,
                           const Counted& counted) {
  if (amount == 0) return place;
  const auto steps = static_cast<u64>(magnitude(i128{amount}));
  return (amount > 0) == (kind == Kind::Lag)
             ? counted.nth({partition.first, place}, steps, true)
             : counted.nth({place + 1, partition.end}, steps, false);
}

// The least of any run of numbers, from the least of each aligned pair, of each pair of those...
class LeastTree {
 public:
  static constexpr u32 kNone = ~u32{0};

  // The numbers are the places' ranks in this order.
  explicit LeastTree(std::span<const u32> order) : leaves_(order.size()), nodes_(2 * leaves_) {
    for (u32 rank = 0; rank < leaves_; ++rank) nodes_[leaves_ + order[rank]] = rank;
    for (size_t node = leaves_ - 1; node > 0; --node)
      nodes_[node] = std::min(nodes_[2 * node], nodes_[(2 * node) + 1]);
  }

  [[nodiscard]] u32 least(Places within) const {
    u32 found = kNone;
    for (size_t first = leaves_ + within.first, end = leaves_ + within.end; first < end;
         first /= 2, end /= 2) {
      if (first % 2 != 0) found = std::min(found, nodes_[first++]);
      if (end % 2 != 0) found = std::min(found, nodes_[--end]);
    }
    return found;
  }

 private:
  size_t leaves_;
  Buffer<u32> nodes_;
};

}  // namespace

Task<Vector> count_in_frames(const WindowCall& window, Sorted sorted) {
  const Vector values = co_await values_by_place(window.call.argument, sorted);
  const Buffer<Places> frames = co_await find_frames(window, sorted);
  const Counted counted(sorted.layout.size(), values);
  Vector counts(TypeId::BigInt, frames.size());
  std::ranges::transform(frames, counts.values<i64>().begin(),
                         [&](Places frame) { return counted.count(frame); });
  co_return counts;
}

// Picks among the values, then a NULL, then any fallbacks.
Task<Vector> pick_by_position(const WindowCall& window, Sorted sorted) {
  const u32 null = sorted.layout.size();
  Vector values = co_await values_by_place(window.call.argument, sorted);
  const Vector amounts = co_await values_by_place(window.amount, sorted);
  Buffer<Places> frames;
  if (window.kind >= Kind::Nth) frames = co_await find_frames(window, sorted);
  const Vector no_nulls;
  const Counted counted(null, window.ignores_nulls ? values : no_nulls);
  const auto pick = [&](u32 place) {
    if (!amounts.valid(place)) return null;
    const i64 amount = amounts.values<i64>()[place];
    if (window.kind >= Kind::Nth)
      return counted.nth(frames[place], static_cast<u64>(amount), window.kind == Kind::Last)
          .value_or(null);
    return shifted(place, amount, window.kind, sorted.layout.partition(place), counted)
        .value_or(window.fallback ? null + 1 + place : null);
  };
  Buffer<u32> picks(null);
  const std::function<void(Places)> fill = [&](Places places) {
    for (u32 place = places.first; place < places.end; ++place) picks[place] = pick(place);
  };
  co_await for_places(null, fill, sorted.workers);
  values.append(Vector::nulls(values.type(), 1));
  if (window.fallback) values.append(co_await values_by_place(window.fallback, sorted));
  co_return values.take(picks);
}

// Sorts the places from the best to the worst, so that values of any type become ranks.
Task<Vector> pick_extremes(const WindowCall& window, Sorted sorted) {
  const AggregateCall& call = window.call;
  const u32 null = sorted.layout.size();
  Vector values = co_await values_by_place(call.argument, sorted);
  std::vector<SortKey> keys(1);
  keys[0].descending = call.kind == AggregateKind::Max || call.kind == AggregateKind::ArgMax;
  Batch merits{.rows = null};
  if (call.second) {
    Vector seconds = co_await values_by_place(call.second, sorted);
    for (u32 place = 0; place < null; ++place) {
      if (values.valid(place) && seconds.valid(place)) continue;
      values.set_state(place, State::Null);
      seconds.set_state(place, State::Null);
    }
    merits.columns.push_back(std::move(seconds));
    keys.emplace_back();
  }
  merits.columns.push_back(values);
  const Buffer<u32> order = co_await sort_rows(std::move(merits), keys, null, sorted.workers);
  const LeastTree tree(order);
  const Buffer<Places> frames = co_await find_frames(window, sorted);
  Buffer<u32> picks(null);
  const std::function<void(Places)> fill = [&](Places places) {
    Places last;
    u32 best = LeastTree::kNone;
    for (u32 place = places.first; place < places.end; ++place) {
      const Places frame = frames[place];
      const bool grows = frame.first == last.first && frame.end >= last.end;
      best = grows ? std::min(best, tree.least({last.end, frame.end})) : tree.least(frame);
      picks[place] = best == LeastTree::kNone ? null : order[best];
      last = frame;
    }
  };
  co_await for_places(null, fill, sorted.workers);
  values.append(Vector::nulls(values.type(), 1));
  co_return values.take(picks);
}

}  // namespace sluice::exec::window
