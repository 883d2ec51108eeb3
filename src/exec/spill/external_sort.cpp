// Sorted runs are written as small blocks, and each block's first row stays in memory. Blocks are
// read back in the order of those rows. Whatever sorts before the next block's first row is then
// final, and the rest, at most a block of each run, is sorted again with the next blocks.
#include "exec/spill/external_sort.h"

#include "base/stretches.h"
#include "exec/compute.h"
#include "exec/sort/sort_chunk.h"
#include "exec/spill/spilled_rows.h"

namespace sluice::exec::spill {
namespace {

class ExternalSort {
 public:
  ExternalSort(const Call& call, std::vector<SortKey> keys, u64 room)
      : call_(call), keys_(std::move(keys)), room_(room) {
    for (SortKey& key : keys_) {
      if (key.expr->op == Op::Input) continue;
      key.expr =
          computed_.emplace_back(logical::Computed{call.execution.new_column(), key.expr}).input();
    }
    keys_.push_back({make_input(call.execution.new_column(), TypeId::BigInt)});
  }

  Task<bool> add_run(Chunk run) {
    constexpr u32 kBlocks = 512;
    constexpr u32 kFewestRows = 64;
    co_await project(run, computed_, call_.workers());
    co_await number_rows(run, keys_.back().expr->index, rows_, call_.workers());
    const Buffer<u32> order = co_await sort_chunk(run, std::span(keys_).first(keys_.size() - 1),
                                                  run.rows, call_.workers());
    const u32 each = std::max(run.rows / kBlocks, kFewestRows);
    std::vector<RowNumbers> lists;
    Buffer<u32> firsts;
    for (u32 first = 0; first < run.rows; first += each) {
      const auto own = std::span(order).subspan(first, std::min(each, run.rows - first));
      lists.push_back(std::make_shared<Buffer<u32>>(own.begin(), own.end()));
      firsts.push_back(order[first]);
    }
    std::ranges::move(co_await spilled_.write(run, lists, call_.workers()),
                      std::back_inserter(blocks_));
    heads_.push_back(co_await kept(std::move(run), std::move(firsts)));
    co_return true;
  }

  Task<bool> merge() {
    if (blocks_.empty()) co_return true;
    const Chunk heads = co_await concatenate(std::move(heads_), call_.workers());
    const Buffer<u32> turns = co_await sort_chunk(heads, keys_, heads.rows, call_.workers());
    std::vector<Chunk> unsorted;
    for (size_t next = 0; next < turns.size();) {
      std::vector<SpilledRows::Block> batch;
      for (u64 weight = 0; next < turns.size() && weight <= room_ / 2; ++next)
        weight += batch.emplace_back(blocks_[turns[next]]).weight;
      unsorted.push_back(co_await spilled_.read(batch, call_.workers()));
      const bool is_last = next == turns.size();
      if (!is_last) unsorted.push_back(co_await slice(heads, turns[next], 1, call_.workers()));
      Chunk all = co_await concatenate(std::exchange(unsorted, {}), call_.workers());
      Buffer<u32> order = co_await sort_chunk(all, keys_, all.rows, call_.workers());
      if (!is_last) {
        const auto bound = std::ranges::find(order, all.rows - 1);
        Buffer<u32> later(bound + 1, order.end());
        order.erase(bound, order.end());
        if (!later.empty()) unsorted.push_back(co_await kept(all, std::move(later)));
      }
      all.keep(call_.node.needed);
      all = co_await take(std::move(all), std::move(order), call_.workers());
      all.is_last = is_last;
      all.origin.streamed = true;
      if (!co_await call_.emit(std::move(all))) co_return false;
    }
    co_return true;
  }

 private:
  // Some rows, which hold nothing of the others in memory.
  Task<Chunk> kept(Chunk chunk, Buffer<u32> rows) {
    chunk.origin.streamed = true;
    chunk = co_await take(std::move(chunk), std::move(rows), call_.workers());
    co_return co_await detach(std::move(chunk), call_.workers());
  }

  const Call& call_;
  std::vector<SortKey> keys_;  // Columns, and last the row's number in the input.
  std::vector<logical::Computed> computed_;
  u64 room_;
  u64 rows_ = 0;
  SpilledRows spilled_;
  std::vector<SpilledRows::Block> blocks_;
  std::vector<Chunk> heads_;  // Together they have a row for each block.
};

}  // namespace

Task<bool> sort_externally(Call call, const logical::Node& input, std::vector<SortKey> keys,
                           u64 room) {
  ExternalSort sort(call, std::move(keys), room);
  const Consumer add = [&](Chunk run) { return sort.add_run(std::move(run)); };
  const Demand demand{.hints = call.demand.hints};
  co_await produce_evenly(input, demand, room, add, call.execution);
  co_return co_await sort.merge();
}

}  // namespace sluice::exec::spill
