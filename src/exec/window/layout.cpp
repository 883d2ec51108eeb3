#include "exec/window/layout.h"

#include <numeric>

#include "exec/sort/sort.h"

namespace sluice::exec::window {
namespace {

enum class Start : u8 { None, Group, Partition };

// A text column's codes sort as its values do, and far faster.
Vector codes_as_values(const Column& column) {
  Buffer<u32> rows(column.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Buffer<u64> codes(rows.size());
  column.codes().gather(rows, codes);
  Encoding numbers = column.encoding();
  numbers.type = TypeId::BigInt;
  numbers.dictionary = nullptr;
  return numbers.decode(codes);
}

void mark_changes(const Vector& key, std::span<const u32> rows, Places places, Start start,
                  std::span<Start> starts) {
  with_storage(key.type().storage(), [&]<typename T>(T) {
    const auto values = key.values<T>();
    for (u32 place = std::max(places.first, 1U); place < places.end; ++place) {
      const u32 a = rows[place - 1];
      const u32 b = rows[place];
      const bool differ = key.valid(a) && key.valid(b)
                              ? sql_less(values[a], values[b]) || sql_less(values[b], values[a])
                              : key.valid(a) != key.valid(b);
      if (differ) starts[place] = std::max(starts[place], start);
    }
  });
}

void number_groups(std::span<const Start> starts, Layout& layout) {
  layout.group_at.resize(starts.size());
  for (u32 place = 0; place < starts.size(); ++place) {
    const Start start = place == 0 ? Start::Partition : starts[place];
    if (start == Start::Partition)
      layout.first_groups.push_back(static_cast<u32>(layout.group_starts.size()));
    if (start != Start::None) {
      layout.group_starts.push_back(place);
      layout.partition_of.push_back(static_cast<u32>(layout.first_groups.size() - 1));
    }
    layout.group_at[place] = static_cast<u32>(layout.group_starts.size() - 1);
  }
  layout.first_groups.push_back(static_cast<u32>(layout.group_starts.size()));
  layout.group_starts.push_back(layout.size());
}

}  // namespace

Task<Layout> lay_out(const WindowCall& window, const Segment& segment, Workers& workers) {
  std::vector<SortKey> keys;
  for (const ExprPtr& key : window.partition) keys.push_back({key});
  keys.insert(keys.end(), window.order.begin(), window.order.end());
  const RowList rows(segment);
  Layout layout;
  Batch values{.rows = segment.rows};
  for (const SortKey& key : keys) {
    if (key.expr->op == Op::Input && key.expr->type.id == TypeId::Text) {
      values.columns.push_back(codes_as_values(*segment.columns[key.expr->index]));
    } else {
      Vector own = co_await values_by_place(key.expr, {layout, rows, workers});
      values.columns.push_back(std::move(own));
    }
  }
  if (keys.empty()) {
    layout.rows.resize(segment.rows);
    std::iota(layout.rows.begin(), layout.rows.end(), 0);
  } else {
    layout.rows = co_await sort_rows(values, keys, segment.rows, workers);
  }
  std::vector<Start> starts(segment.rows);
  const std::function<void(Places)> mark = [&](Places places) {
    for (size_t key = 0; key < keys.size(); ++key) {
      mark_changes(values.columns[key], layout.rows, places,
                   key < window.partition.size() ? Start::Partition : Start::Group, starts);
    }
  };
  co_await for_places(segment.rows, mark, workers);
  number_groups(starts, layout);
  co_return layout;
}

Task<Vector> values_by_place(ExprPtr expr, Sorted sorted) {
  if (!expr) co_return Vector();
  const std::span<const ExprPtr> one(&expr, 1);
  Batch values = co_await evaluate_whole(sorted.rows, one, sorted.workers);
  co_return std::move(values.columns.front());
}

Task<Done> for_places(u32 count, std::function<void(Places)> body, Workers& workers) {
  constexpr u32 kChunk = 1 << 15;
  const Workers::Body visit = [&](size_t chunk, unsigned) {
    const auto first = static_cast<u32>(chunk * kChunk);
    body({first, std::min(first + kChunk, count)});
  };
  co_return co_await workers.run(ceil_div(count, kChunk), visit);
}

}  // namespace sluice::exec::window
