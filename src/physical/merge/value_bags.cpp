#include "physical/merge/value_bags.h"

#include <numeric>

#include "base/error.h"
#include "physical/merge/quantile.h"
#include "types/infinite_time.h"
#include "types/ordinal.h"

namespace sluice::physical {
namespace {

constexpr size_t kMostItems = ~u32{0};

// A row of the bags, ordered by its value. -0.0 comes before 0.0, as it does in codes.
template <typename Key>
struct Item {
  Key key;
  u32 row;

  bool operator<(const Item& other) const { return key < other.key; }
  bool operator==(const Item& other) const { return key == other.key; }
  bool operator>(const Item& other) const { return other < *this; }
  bool operator<=(const Item& other) const { return !(other < *this); }
  bool operator>=(const Item& other) const { return !(*this < other); }
};

template <typename T>
auto sort_key(T value) {
  if constexpr (std::is_same_v<T, double>) {
    return ordinal_of(value);
  } else {
    return value;
  }
}

// Calls `body(group, items)` for each group in turn.
template <typename Body>
void for_each_bag(const ValueBags& bags, size_t group_count, Body body) {
  CountedVector<u32> ends(group_count + 1);
  for (const u32 group : bags.groups) ++ends[group + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  with_storage(bags.values.type().storage(), [&]<typename T>(T zero) {
    const auto values = bags.values.values<T>();
    Buffer<Repeated<Item<decltype(sort_key(zero))>>> items(values.size());
    for (u32 row = 0; row < values.size(); ++row)
      items[ends[bags.groups[row]]++] = {{sort_key(values[row]), row}, bags.times[row]};
    for (size_t group = 0, first = 0; group < group_count; first = ends[group++])
      body(group, std::span(items).subspan(first, ends[group] - first));
  });
}

double blend(double from, double to, double share) { return (from * (1 - share)) + (to * share); }

}  // namespace

// Each type is rounded as DuckDB rounds it.
void write_quantile(const Vector& values, u32 from, u32 to, double share, Vector& out, size_t at) {
  const Type type = out.type();
  if (values.type().is_real()) {
    const auto all = values.values<double>();
    const auto single = static_cast<float>(all[from]);
    const double between =
        type.id == TypeId::Float
            ? single + static_cast<float>((static_cast<float>(all[to]) - single) * share)
            : blend(all[from], all[to], share);
    out.values<double>()[at] = share == 0 ? all[from] : between;
    return;
  }
  for (const u32 row : {from, share == 0 ? from : to}) {
    if (!type.is_temporal() || !is_infinite(values.values<i64>()[row], values.type())) continue;
    return out.set_integer(at, values.integer(row) < 0 ? -infinity_of(type) : infinity_of(type));
  }
  const i128 unit = values.type().id == TypeId::Date ? type.units_per_day() : 1;
  const i128 first = values.integer(from) * unit;
  const i128 second = values.integer(to) * unit;
  const double between = blend(static_cast<double>(first), static_cast<double>(second), share);
  if (type.is_real()) {
    out.values<double>()[at] = between;
    return;
  }
  if (!type.range().contains({std::min(first, second), std::max(first, second)}))
    fail(ErrorKind::Data, "overflow: a quantile of dates does not fit {}", type.name());
  i128 result = first;
  if (type.is_temporal()) {
    result = static_cast<i128>(std::round(between));
  } else if (type.storage() == Storage::Wide) {
    result = static_cast<i128>(between);
  } else {
    result += static_cast<i128>(static_cast<double>(second - first) * share);
  }
  out.set_integer(at, std::clamp(result, std::min(first, second), std::max(first, second)));
}

void ValueBags::add(const Vector& found, std::span<const u32> targets,
                    std::span<const u64> how_often) {
  Buffer<u32> kept;
  for (u32 row = 0; row < targets.size(); ++row) {
    if (how_often[row] == 0 || !found.valid(row)) continue;
    kept.push_back(row);
    groups.push_back(targets[row]);
    times.push_back(how_often[row]);
  }
  if (groups.size() >= kMostItems)
    fail(ErrorKind::Unsupported, "an aggregate that keeps more than {} values", kMostItems);
  values.append(found.take(kept));
}

Vector ValueBags::quantiles(const AggregateCall& aggregate, size_t group_count) const {
  Vector result = Vector::nulls(aggregate.type, group_count);
  for_each_bag(*this, group_count, [&](size_t group, auto items) {
    if (items.empty()) return;
    u64 count = 0;
    for (const auto& item : items) count += item.times;
    const QuantilePlace place(count, aggregate.fraction);
    const u32 from = value_at_rank(items, place.from).row;
    const u32 to = place.to == place.from ? from : value_at_rank(items, place.to).row;
    write_quantile(values, from, to, place.share, result, group);
    result.set_state(group, State::Valid);
  });
  return result;
}

Results ValueBags::extremes(const AggregateCall& aggregate, size_t group_count) const {
  const bool least = aggregate.kind == AggregateKind::Least;
  Buffer<u32> rows;
  Buffer<u32> starts{0};
  for_each_bag(*this, group_count, [&](size_t, auto items) {
    const auto best = items.first(std::min<size_t>(aggregate.places, items.size()));
    std::partial_sort(items.begin(), items.begin() + std::ssize(best), items.end(),
                      [least](const auto& a, const auto& b) {
                        return least ? a.value < b.value : b.value < a.value;
                      });
    u64 left = aggregate.places;
    for (const auto& item : best) {
      const u64 taken = std::min(left, item.times);
      rows.insert(rows.end(), static_cast<size_t>(taken), item.value.row);
      left -= taken;
    }
    if (rows.size() >= kMostItems)
      fail(ErrorKind::Unsupported, "unnesting more than {} values", kMostItems);
    starts.push_back(static_cast<u32>(rows.size()));
  });
  return {values.take(rows), std::move(starts)};
}

Batch unnest(Batch keys, std::vector<Results> aggregates) {
  Batch result = std::move(keys);
  const auto is_list = [](const Results& results) { return !results.starts.empty(); };
  if (std::ranges::none_of(aggregates, is_list)) {
    for (Results& results : aggregates) result.columns.push_back(std::move(results.values));
    return result;
  }
  Buffer<u32> starts(result.rows + 1, 0);
  for (const Results& list : aggregates) {
    for (size_t end = 1; end < list.starts.size(); ++end)
      starts[end] = std::max(starts[end], list.starts[end] - list.starts[end - 1]);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<u32> groups(starts.back());
  for (u32 group = 0; group < result.rows; ++group)
    std::fill(groups.data() + starts[group], groups.data() + starts[group + 1], group);

  result.rows = groups.size();
  for (Vector& key : result.columns) key = key.take(groups);
  for (auto& [values, own_starts] : aggregates) {
    if (own_starts.empty()) {
      values = values.take(groups);
    } else if (values.size() != groups.size()) {
      const auto null = static_cast<u32>(values.size());
      values.append(Vector::nulls(values.type(), 1));
      Buffer<u32> items(groups.size());
      for (u32 row = 0; row < items.size(); ++row) {
        const u32 item = own_starts[groups[row]] + (row - starts[groups[row]]);
        items[row] = item < own_starts[groups[row] + 1] ? item : null;
      }
      values = values.take(items);
    }
    result.columns.push_back(std::move(values));
  }
  return result;
}

}  // namespace sluice::physical
