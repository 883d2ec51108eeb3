#include <algorithm>
#include <cstring>

#include "gpu/jobs.h"
#include "gpu/kernels/group_kernel.h"

namespace sluice::gpu {
namespace {

// Reading this much costs less than another round trip does.
constexpr u64 kCheapReadWords = 24 << 10;

struct DeviceTable {
  Buffer<u32> words;      // The header, then every slot unless they were collected.
  Buffer<u32> collected;  // A slot number before each record.
};

// Zero where there is no top n, or it is too large to gain from a cutoff.
u32 shares_for_cutoff(const GroupJob& job) {
  constexpr u32 kLeastShares = 2048;
  if (!job.program.top_n) return 0;
  const u32 wanted = job.program.top_n->groups;
  const u32 shares =
      std::min(std::max(4 * wanted, kLeastShares), job.strategy.global_slots / kLeastThreads);
  return shares < wanted ? 0 : shares;
}

// Some group of each share attains its best standing. So as many groups as the top n wants stand
// at least as high as that many of the shares' best.
Task<u64> find_cutoff(const GroupJob& job, Gpu& gpu) {
  const u32 shares = shares_for_cutoff(job);
  if (shares == 0) co_return 0;
  const u32 wanted = job.program.top_n->groups;
  const KernelCall standings =
      write_standings_kernel(job.program, job.strategy, shares, gpu.limits());
  co_await gpu.launch(standings);
  Buffer<u32> words(size_t{2} * shares);
  std::vector<Gpu::Read> reads(1, {Scratch::Output, 0, words});
  co_await gpu.read(std::move(reads));
  Buffer<u64> best(shares);
  std::memcpy(best.data(), words.data(), sizeof(u64) * shares);
  std::ranges::nth_element(best, best.begin() + (wanted - 1), std::greater{});
  co_return best[wanted - 1];
}

bool is_complete(std::span<const u32> header) {
  return (header[kOverflowWord] | header[kSeenOverflowWord] | header[kFailedRowWord]) == 0;
}

Task<DeviceTable> read_table(const GroupJob& job, Gpu& gpu, Workers* workers) {
  const GroupStrategy& strategy = job.strategy;
  DeviceTable table;
  std::vector<Gpu::Read> reads;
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
  const u64 cutoff = co_await find_cutoff(job, gpu);
  const KernelCall collect = write_collect_kernel(job.program, strategy, cutoff, gpu.limits());
  co_await gpu.launch(collect);
  table.words.resize(kHeaderWords);
  table.collected.resize(kCheapReadWords);
  reads.push_back({Scratch::Table, 0, table.words});
  reads.push_back({Scratch::Output, 0, table.collected});
  co_await gpu.read(std::exchange(reads, {}));

  const bool wanted = is_complete(table.words);
  table.collected.resize(wanted ? static_cast<size_t>(stride * table.words[kCountWord]) : 0);
  if (table.collected.size() > kCheapReadWords) {
    reads.push_back(
        {Scratch::Output, kCheapReadWords, std::span(table.collected).subspan(kCheapReadWords)});
    co_await gpu.read(std::move(reads), workers);
  }
  co_return table;
}

// Records that lie together: a table's own, or collected ones.
struct Stretch {
  std::span<const u32> words;
  std::optional<u32> first_slot;
};

physical::Groups groups_in(const Stretch& stretch, const physical::GroupProgram& program,
                           const GroupStrategy& strategy) {
  const RecordLayout& layout = strategy.global;
  const size_t before = stretch.first_slot ? 0 : 1;
  Buffer<u32> slots(stretch.words.size() / (before + layout.words));
  Buffer<const u32*> records(slots.size());
  size_t count = 0;
  for (u32 index = 0; index < slots.size(); ++index) {
    const u32* const start = &stretch.words[index * (before + layout.words)];
    slots[count] = stretch.first_slot ? *stretch.first_slot + index : *start;
    records[count] = start + before;
    count += records[count][layout.cells.front().first] != 0 ? 1 : 0;
  }
  slots.resize(count);
  records.resize(count);
  return {
      count,
      strategy.packing ? strategy.packing->unpack<u32>(records) : program.keys_of(std::move(slots)),
      layout.measures_of(program, records)};
}

physical::GroupParts parts_of(std::vector<DeviceTable> read, const physical::GroupProgram& program,
                              const GroupStrategy& strategy) {
  const auto tables = std::make_shared<const std::vector<DeviceTable>>(std::move(read));
  const u32 words = strategy.global.words;
  size_t records = 0;
  for (const DeviceTable& table : *tables)
    records += (table.words.size() + table.collected.size()) / words;
  // Wide groups take long to finish, so even a few thousand are shared among threads.
  constexpr size_t kLeastWords = 2560;
  const size_t each =
      std::clamp(records / 32, ceil_div<size_t>(kLeastWords, words), physical::Groups::kSlice);
  std::vector<Stretch> stretches;
  const auto cut = [&](std::span<const u32> all, bool collected) {
    const size_t stride = words + (collected ? 1 : 0);
    for (size_t first = 0; first * stride < all.size(); first += each) {
      const auto rest = all.subspan(first * stride);
      stretches.push_back({rest.first(std::min(rest.size(), each * stride)),
                           collected ? std::nullopt : std::optional(static_cast<u32>(first))});
    }
  };
  for (const DeviceTable& table : *tables) {
    cut(std::span(table.words).subspan(kHeaderWords), false);
    cut(table.collected, true);
  }
  const size_t count = stretches.size();
  return {count, [tables, stretches = std::move(stretches), &program, strategy](
                     size_t part, const physical::GroupParts::Emit& emit) {
            physical::Groups groups = groups_in(stretches[part], program, strategy);
            if (groups.count != 0) emit(std::move(groups));
          }};
}

// So that they compile beside the first. Their text does not depend on what that finds.
void compile_later_kernels(const GroupJob& job, Gpu& gpu) {
  if (job.low_words) gpu.compile_ahead(job.low_words->source);
  if (job.strategy.table_words() <= kCheapReadWords) return;
  if (const u32 shares = shares_for_cutoff(job); shares != 0)
    gpu.compile_ahead(
        write_standings_kernel(job.program, job.strategy, shares, gpu.limits()).source);
  gpu.compile_ahead(write_collect_kernel(job.program, job.strategy, 0, gpu.limits()).source);
}

}  // namespace

void set_strategy(GroupJob& job, GroupStrategy strategy, const Limits& limits) {
  job.strategy = std::move(strategy);
  job.kernel = write_group_kernel(job.program, job.strategy, limits);
  require_fit(job.kernel, limits);
  if (!job.strategy.global.lacks_low_words()) return;
  job.low_words = write_low_word_kernel(job.program, job.strategy, limits);
  require_fit(*job.low_words, limits);
}

GroupJob prepare(const physical::GroupProgram& program, GroupStrategy strategy,
                 const Limits& limits) {
  GroupJob job{program};
  set_strategy(job, std::move(strategy), limits);
  return job;
}

Task<Done> scan_into_table(const GroupJob& job, Gpu& gpu) {
  const GroupStrategy& strategy = job.strategy;
  gpu.reserve_zeros(Scratch::Table, strategy.table_words());
  if (!strategy.pair_sets.empty()) gpu.reserve_zeros(Scratch::Seen, strategy.seen_words());
  co_await gpu.launch(job.kernel);
  if (job.low_words) {
    gpu.copy(Scratch::Mask, Scratch::Table, strategy.table_words());
    co_await gpu.launch(*job.low_words);
  }
  co_return Done{};
}

std::vector<GroupStrategy> retries_after(const GroupJob& job, std::span<const u32> header,
                                         const Limits& limits) {
  if (is_complete(header)) return {};
  if (header[kSeenOverflowWord] == 0)
    return after_overflow(job.strategy, job.program.scan.rows, limits);
  std::vector<GroupStrategy> grown(1, job.strategy);
  for (physical::PairSet& set : grown.front().pair_sets) set.grow();
  return grown;
}

Task<physical::GroupParts> run(GroupJob& job, Gpu& gpu, Workers* workers) {
  std::vector<DeviceTable> tables;
  std::vector<GroupStrategy> waiting;
  while (true) {
    if (!gpu.has_compiled(job.kernel.source)) compile_later_kernels(job, gpu);
    co_await scan_into_table(job, gpu);
    DeviceTable table = co_await read_table(job, gpu, workers);
    if (const auto row = failed_row_in(table.words))
      co_return physical::GroupParts{.failed_row = row};
    std::ranges::move(retries_after(job, table.words, gpu.limits()), std::back_inserter(waiting));
    if (is_complete(table.words)) tables.push_back(std::move(table));
    if (waiting.empty()) co_return parts_of(std::move(tables), job.program, job.strategy);
    set_strategy(job, std::move(waiting.back()), gpu.limits());
    waiting.pop_back();
  }
}

SharedJob prepare(const SharedStrategy& strategy, const Limits& limits) {
  SharedJob job{strategy, write_group_kernel(strategy, limits)};
  require_fit(job.kernel, limits);
  return job;
}

Task<std::vector<physical::GroupParts>> run(const SharedJob& job, Gpu& gpu) {
  Buffer<u32> words(static_cast<size_t>(job.strategy.table_words()));
  gpu.reserve_zeros(Scratch::Table, words.size());
  co_await gpu.launch(job.kernel);
  std::vector<Gpu::Read> reads(1, {Scratch::Table, 0, words});
  co_await gpu.read(std::move(reads));
  std::vector<physical::GroupParts> parts;
  if (failed_row_in(words)) co_return parts;
  for (const SharedStrategy::Member& member : job.strategy.members) {
    // What precedes its records stands in for a header.
    const auto own =
        std::span(words).subspan(static_cast<size_t>(member.first_word()) - kHeaderWords,
                                 static_cast<size_t>(member.strategy.table_words()));
    std::vector<DeviceTable> tables(1);
    tables.front().words.assign(own.begin(), own.end());
    parts.push_back(parts_of(std::move(tables), *member.program, member.strategy));
  }
  co_return parts;
}

}  // namespace sluice::gpu
