#include "exec/spill/spilled_rows.h"

#include <numeric>

#include "exec/scan/select.h"
#include "storage/image.h"

namespace sluice::exec::spill {

SpilledRows::Block SpilledRows::write_block(const Chunk& chunk, const RowNumbers& rows) {
  Workers this_thread(1);
  Chunk own = run_to_end(take(chunk, rows, false, this_thread));
  Schema schema;
  Segment segment{.rows = own.rows};
  for (ChunkColumn& column : own.columns) {
    const ColumnPtr fetched = run_to_end(fetch(column, this_thread));
    column = {column.id, run_to_end(with_short_dictionary(fetched, this_thread))};
    schema.push_back({"", fetched->encoding().type});
    segment.columns.push_back(column.column);
  }
  const std::string image = write_image(*make_table(std::move(schema), {segment}), this_thread);
  return {file_.append(image), image.size(), weight_of(own)};
}

Task<std::vector<SpilledRows::Block>> SpilledRows::write(const Chunk& chunk,
                                                         std::span<const RowNumbers> lists,
                                                         Workers& workers) {
  ids_.clear();
  for (const ChunkColumn& column : chunk.columns) ids_.push_back(column.id);
  std::vector<Block> blocks(lists.size());
  const Workers::Body write_one = [&](size_t at, unsigned) {
    if (!lists[at]->empty()) blocks[at] = write_block(chunk, lists[at]);
  };
  co_await workers.run(lists.size(), write_one);
  co_return blocks;
}

Task<Chunk> SpilledRows::read(std::span<const Block> blocks, Workers& workers) const {
  std::vector<Chunk> chunks(blocks.size());
  const Workers::Body read_one = [&](size_t at, unsigned) {
    Workers this_thread(1);
    Buffer<char> image(blocks[at].bytes);
    file_.read(blocks[at].offset, image);
    const TablePtr table = read_image({image.data(), image.size()}, this_thread);
    const Segment segment = table->scan({}, this_thread).front();
    chunks[at].rows = segment.rows;
    for (size_t place = 0; place < ids_.size(); ++place)
      chunks[at].columns.push_back({ids_[place], segment.columns[place]});
  };
  co_await workers.run(blocks.size(), read_one);
  co_return co_await concatenate(std::move(chunks), workers);
}

Task<bool> produce_evenly(const logical::Node& node, Demand demand, u64 weight,
                          const Consumer& take, Execution& execution) {
  std::vector<Chunk> waiting;
  u64 held = 0;
  const auto flush = [&]() -> Task<bool> {
    held = 0;
    co_return co_await take(co_await concatenate(std::exchange(waiting, {}), execution.workers));
  };
  const Consumer add = [&](Chunk chunk) -> Task<bool> {
    chunk = co_await live_rows(std::move(chunk), node.needed, execution);
    if (chunk.rows == 0) co_return true;
    const u64 row_weight = ceil_div<u64>(weight_of(chunk), chunk.rows);
    for (u32 first = 0; first < chunk.rows;) {
      const auto count =
          static_cast<u32>(std::min<u64>(chunk.rows - first, ((weight - held) / row_weight) + 1));
      Chunk some = co_await slice(chunk, first, count, execution.workers);
      first += count;
      held += count * row_weight;
      // It would keep all of its source in memory while it waits.
      if (held < weight) some = co_await detach(std::move(some), execution.workers);
      waiting.push_back(std::move(some));
      if (held >= weight && !co_await flush()) co_return false;
    }
    co_return true;
  };
  if (!co_await produce(node, demand, add, execution)) co_return false;
  if (waiting.empty()) co_return true;
  co_return co_await flush();
}

Task<Done> number_rows(Chunk& chunk, ColumnId id, u64& next, Workers& workers) {
  Encoding encoding{.type = TypeId::BigInt, .base = next, .max_code = chunk.rows - 1};
  next += chunk.rows;
  const CodeWriter count = [](u32 first, std::span<u64> codes) {
    std::iota(codes.begin(), codes.end(), first);
  };
  const ExponentRange none;
  std::vector<ChunkColumn> added(1, {id});
  added[0].column = co_await write_column(std::move(encoding), chunk.rows, none, count, workers);
  chunk.add(std::move(added));
  co_return Done{};
}

}  // namespace sluice::exec::spill
