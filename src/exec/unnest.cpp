// Gives a row for each item of some lists. The other columns are not copied: the new rows only
// note which row they come from.
#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "exec/compute.h"
#include "exec/operators.h"
#include "exec/scan/select.h"
#include "logical/columns.h"
#include "types/packed.h"

namespace sluice::exec {
namespace {

constexpr size_t kListsInPart = size_t{1} << 13;
constexpr size_t kUnnestedRows = size_t{1} << 22;

// A column of lists with each distinct one unpacked once.
struct Unpacked {
  ColumnId id = 0;
  ColumnPtr lists;
  Buffer<u32> starts;  // Of each code's items, and then their end.
  ColumnPtr items;     // Null if nothing reads them.
};

Task<Unpacked> unpack_lists(ColumnId id, ColumnPtr lists, bool is_read, Workers& workers) {
  lists = co_await with_short_dictionary(std::move(lists), workers);
  const Vector& entries = *lists->encoding().dictionary;
  const size_t parts = ceil_div(entries.size(), kListsInPart);
  Unpacked result{id, lists,
                  Buffer<u32>(static_cast<size_t>(lists->encoding().last_code()) + 2, 0)};
  const Workers::Body count = [&](size_t part, unsigned) {
    const size_t end = std::min((part + 1) * kListsInPart, entries.size());
    for (size_t code = part * kListsInPart; code < end; ++code)
      result.starts[code + 1] =
          static_cast<u32>(packed::count(entries.values<std::string_view>()[code]));
  };
  co_await workers.run(parts, count);
  if (std::accumulate(result.starts.begin(), result.starts.end(), u64{0}) >= kSegmentRows)
    fail(ErrorKind::Unsupported, "unnest of {} items or more at once is not supported",
         kSegmentRows);
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  if (!is_read) co_return result;

  // A last NULL stands for the items that a shorter list lacks.
  std::vector<u32> sizes;
  std::vector<size_t> firsts;
  for (size_t first = 0; first < entries.size(); first += kListsInPart) {
    const u32 size =
        result.starts[std::min(first + kListsInPart, entries.size())] - result.starts[first];
    if (size == 0) continue;
    sizes.push_back(size);
    firsts.push_back(first);
  }
  sizes.push_back(1);
  const Type type = entries.type().element();
  const auto builder = make_column_builder(type, sizes, workers);
  const Workers::Body unpack = [&](size_t part, unsigned thread) {
    if (part == firsts.size()) return builder->add({part, thread}, Vector::nulls(type, 1));
    const size_t first = firsts[part];
    const Vector own = entries.slice(first, std::min(kListsInPart, entries.size() - first));
    builder->add({part, thread}, packed::Flat(own).items);
  };
  co_await workers.run(sizes.size(), unpack);
  result.items = builder->finish();
  co_return result;
}

// Goes through a chunk's rows, so many new rows at a time.
class Expansion {
 public:
  Expansion(std::span<const Unpacked> columns, u32 rows) : columns_(columns), rows_(rows) {}

  [[nodiscard]] bool is_done() const { return row_ == rows_; }

  // Returns the row that each new one repeats.
  Buffer<u32> next(size_t most, std::vector<ChunkColumn>& added) {
    Buffer<u32> sources;
    std::vector<Buffer<u32>> places(columns_.size());
    std::vector<std::pair<u32, u32>> spans(columns_.size());
    while (row_ < rows_ && sources.size() < most) {
      u32 longest = 0;
      for (size_t at = 0; at < columns_.size(); ++at) {
        u64 code = 0;
        columns_[at].lists->codes().read(row_, {&code, 1});
        const u32* const starts = &columns_[at].starts[static_cast<size_t>(code)];
        spans[at] = {starts[0], starts[1] - starts[0]};
        longest = std::max(longest, spans[at].second);
      }
      const auto end = static_cast<u32>(std::min<size_t>(longest, item_ + most - sources.size()));
      sources.insert(sources.end(), end - item_, row_);
      for (size_t at = 0; at < columns_.size(); ++at) {
        const auto [first, size] = spans[at];
        for (u32 item = item_; item < end && columns_[at].items; ++item)
          places[at].push_back(item < size ? first + item : columns_[at].starts.back());
      }
      item_ = end == longest ? 0 : end;
      row_ += end == longest ? 1 : 0;
    }
    for (size_t at = 0; at < columns_.size(); ++at) {
      if (!columns_[at].items) continue;
      added.push_back({columns_[at].id, columns_[at].items,
                       std::make_shared<Buffer<u32>>(std::move(places[at]))});
    }
    return sources;
  }

 private:
  std::span<const Unpacked> columns_;
  u32 rows_;
  u32 row_ = 0;
  u32 item_ = 0;
};

}  // namespace

Task<bool> run_unnest(Call call) {
  const Consumer expand = [&](Chunk chunk) -> Task<bool> {
    call.execution.dispatcher.announce_if_forced("unnest", "it has no kernel");
    chunk = co_await select(std::move(chunk), {}, {}, call.input().needed, call.execution);
    if (chunk.rows == 0) co_return true;
    std::vector<Unpacked> columns;
    for (const logical::Computed& list : call.node.as<logical::Unnest>()->lists) {
      ColumnPtr lists = co_await compute(chunk, list.expr, call.workers(), TextOrder::Any);
      const bool is_read = logical::contains(call.node.needed, list.id);
      columns.push_back(co_await unpack_lists(list.id, std::move(lists), is_read, call.workers()));
    }
    chunk.keep(call.node.needed);
    // A LIMIT may need few of them.
    size_t most = call.demand.rows ? kListsInPart : kUnnestedRows;
    for (Expansion expansion(columns, chunk.rows); !expansion.is_done();
         most = std::min(4 * most, kUnnestedRows)) {
      std::vector<ChunkColumn> items;
      Buffer<u32> sources = expansion.next(most, items);
      if (sources.empty()) break;
      Chunk rows = co_await take(chunk, std::move(sources), call.workers());
      rows.add(std::move(items));
      rows.is_last = chunk.is_last && expansion.is_done();
      if (!co_await call.emit(std::move(rows))) co_return false;
    }
    co_return true;
  };
  call.execution.note_method(call.node, "on the CPU");
  const Demand below{.rows = call.demand.rows};
  co_return co_await produce(call.input(), below, expand, call.execution);
}

}  // namespace sluice::exec
