#include <algorithm>

#include "gpu/jobs.h"
#include "gpu/kernels/group_kernel.h"

namespace sluice::gpu {
namespace {

// Reading this much costs less than another round trip does.
constexpr u64 kCheapReadWords = 24 << 10;

struct Table {
  Buffer<u32> words;      // The header, then every slot unless they were collected.
  Buffer<u32> collected;  // A slot number before each record.
};

Task<Table> scan_into_table(const GroupJob& job, Gpu& gpu) {
  const GroupStrategy& strategy = job.strategy;
  Table table;
  std::vector<Gpu::Read> reads;
  gpu.reserve_zeros(Scratch::Table, strategy.table_words());
  co_await gpu.launch(job.kernel);
  if (strategy.table_words() <= kCheapReadWords) {
    table.words.resize(static_cast<size_t>(strategy.table_words()));
    reads.push_back({Scratch::Table, 0, table.words});
    co_await gpu.read(std::move(reads));
    co_return table;
  }

  const u64 stride = strategy.global.words + 1;
  gpu.reserve(
      Scratch::Output,
      std::max(stride * std::min(strategy.global_slots, job.program.scan.rows), kCheapReadWords));
  const KernelCall collect = write_collect_kernel(strategy);
  co_await gpu.launch(collect);
  table.words.resize(kHeaderWords);
  table.collected.resize(kCheapReadWords);
  reads.push_back({Scratch::Table, 0, table.words});
  reads.push_back({Scratch::Output, 0, table.collected});
  co_await gpu.read(std::exchange(reads, {}));

  const bool wanted = table.words[kOverflowWord] == 0 && !failed_row_in(table.words);
  table.collected.resize(wanted ? static_cast<size_t>(stride * table.words[kCountWord]) : 0);
  if (table.collected.size() > kCheapReadWords) {
    reads.push_back(
        {Scratch::Output, kCheapReadWords, std::span(table.collected).subspan(kCheapReadWords)});
    co_await gpu.read(std::move(reads));
  }
  co_return table;
}

plan::Groups groups_in(const Table& table, const GroupJob& job) {
  const GroupStrategy& strategy = job.strategy;
  const RecordLayout& layout = strategy.global;
  Buffer<u32> slots;
  Buffer<const u32*> records;
  slots.reserve((table.words.size() + table.collected.size()) / layout.words);
  records.reserve(slots.capacity());
  const auto add = [&, count = layout.cells.front().first](u32 slot, const u32* record) {
    if (record[count] == 0) return;
    slots.push_back(slot);
    records.push_back(record);
  };
  u32 slot = 0;
  for (size_t at = kHeaderWords; at < table.words.size(); at += layout.words)
    add(slot++, &table.words[at]);
  for (size_t at = 0; at < table.collected.size(); at += layout.words + 1) {
    add(table.collected[at], &table.collected[at + 1]);
  }
  return {records.size(),
          strategy.packing ? strategy.packing->unpack<u32>(records)
                           : job.program.keys_of(std::move(slots)),
          layout.measures_of(job.program, records), failed_row_in(table.words)};
}

}  // namespace

GroupJob prepare(const plan::GroupProgram& program, const plan::Estimate& estimate,
                 const Gpu& gpu) {
  const Limits& limits = gpu.device().limits();
  GroupJob job{program, choose_strategy(program, estimate, limits)};
  job.kernel = write_group_kernel(program, job.strategy, limits);
  gpu.require_fit(job.kernel);
  return job;
}

Task<plan::Groups> run(GroupJob& job, Gpu& gpu) {
  while (true) {
    const Table table = co_await scan_into_table(job, gpu);
    if (table.words[kOverflowWord] == 0 || failed_row_in(table.words))
      co_return groups_in(table, job);
    grow_table(job.strategy, job.program.scan.rows);
    job.kernel = write_group_kernel(job.program, job.strategy, gpu.device().limits());
  }
}

}  // namespace sluice::gpu
