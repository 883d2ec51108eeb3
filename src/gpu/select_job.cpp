#include <algorithm>

#include "gpu/jobs.h"
#include "gpu/kernels/select_kernels.h"

namespace sluice::gpu {
namespace {

// Up to this many rows are scattered and read before their count is known, saving a round trip.
constexpr u32 kHopefulRows = 4096;
constexpr u32 kAllRows = ~u32{0};

// The first `limit` marked rows, or nothing if over `most` are marked.
Task<std::optional<physical::Selected>> compact(const KernelCall& mark, const physical::Scan& scan,
                                                u32 limit, u32 most, Gpu& gpu) {
  gpu.reserve_zeros(Scratch::Table, kHeaderWords + scan.group_count());
  gpu.reserve(Scratch::Mask, u64{kMaskWords} * scan.group_count());
  co_await gpu.launch(mark);
  const KernelCall offsets = write_offsets_kernel(scan, gpu.limits());
  co_await gpu.launch(offsets);

  physical::Selected selected;
  std::array<u32, kHeaderWords> header{};
  u32 count = std::min(limit, kHopefulRows);
  selected.rows.resize(count);
  for (u32 done = 0;;) {
    const auto part = static_cast<u32>(std::min<u64>(count - done, gpu.limits().buffer_words()));
    gpu.reserve(Scratch::Output, part);
    const KernelCall scatter = write_scatter_kernel(scan, done, done + part, gpu.limits());
    co_await gpu.launch(scatter);
    std::vector<Gpu::Read> reads;
    reads.push_back({Scratch::Table, 0, header});
    reads.push_back({Scratch::Output, 0, std::span(selected.rows).subspan(done, part)});
    co_await gpu.read(std::move(reads));
    if (header[kCountWord] > most) co_return std::nullopt;
    done += part;
    count = std::min(limit, header[kCountWord]);
    selected.rows.resize(count);
    if (done >= count) break;
  }
  selected.failed_row = failed_row_in(header);
  co_return selected;
}

// Each best is the standing of a different row, so the limit-th of them is one that no winner
// exceeds. Returns it, and narrows the scan to the row groups that can hold a winner.
u32 narrow_to_winners(physical::SelectProgram& program, std::span<const u32> bests, u32 shares,
                      size_t cutoffs) {
  const u32 limit = program.limit.value_or(1);
  std::vector<u32> top(std::min<size_t>(limit, bests.size()));
  std::ranges::partial_sort_copy(bests, top, std::greater{});
  const u32 worst = top.size() == limit ? std::max(top.back(), 1U) : 1;

  // Among rows that tie at the cutoff, only the earliest can win. Those that are below an earlier
  // cutoff stand alike without being tied.
  const bool are_tied = program.last_rank_is_complete && cutoffs == program.later_ranks.size() &&
                        (cutoffs == 0 || ~worst != 0);
  const auto better = std::ranges::count_if(top, [worst](u32 best) { return best > worst; });
  std::ptrdiff_t ties_wanted = static_cast<std::ptrdiff_t>(limit) - better;
  std::vector<u32> row_groups;
  for (u32 item = 0; item < program.scan.group_count(); ++item) {
    const auto own = bests.subspan(size_t{item} * shares, shares);
    const u32 best = std::ranges::max(own);
    if (best < worst || (best == worst && are_tied && ties_wanted <= 0)) continue;
    row_groups.push_back(program.scan.group_at(item));
    ties_wanted -= std::ranges::count(own, worst);
  }
  program.scan.row_groups = std::move(row_groups);
  return ~worst;
}

// With several shares for each wanted row, few winners hide behind a better one. Sorted rows put
// all the winners in one row group, so there are as many more as are cheap to read.
u32 shares_for(const physical::SelectProgram& program) {
  const u64 in_all = std::max<u64>(u64{8} * program.limit.value_or(1), kHopefulRows);
  const u64 each = ceil_div<u64>(in_all, std::max(program.scan.group_count(), 1U));
  return static_cast<u32>(std::min<u64>(std::bit_ceil(each), kMostShares));
}

// While a cutoff lets many rows through, the row groups that are left are ranked again: in finer
// shares, or else by the next rank.
Task<physical::Selected> top_rows(const SelectJob& job, Gpu& gpu) {
  physical::SelectProgram winners = job.program;
  const u32 few = std::max(2 * kHopefulRows, 4 * winners.limit.value_or(1));
  std::vector<u32> cutoffs;
  std::optional<KernelCall> again;
  for (u32 shares = job.shares;;) {
    Buffer<u32> table(kHeaderWords + (size_t{shares} * winners.scan.group_count()));
    gpu.reserve_zeros(Scratch::Table, table.size());
    const KernelCall& ranking = again ? *again : job.kernel;
    co_await gpu.launch(ranking);
    std::vector<Gpu::Read> reads(1, {Scratch::Table, 0, table});
    co_await gpu.read(std::move(reads));
    if (failed_row_in(table)) co_return physical::Selected{.failed_row = failed_row_in(table)};

    const size_t level = cutoffs.size();
    cutoffs.push_back(
        narrow_to_winners(winners, std::span(table).subspan(kHeaderWords), shares, level));
    const bool has_finer = shares_for(winners) > shares;
    const bool has_next = level < winners.later_ranks.size() && (level == 0 || cutoffs.back() != 0);
    const KernelCall mark = write_mark_kernel(winners, cutoffs, gpu.limits());
    std::optional<physical::Selected> selected = co_await compact(
        mark, winners.scan, winners.scan.rows, has_finer || has_next ? few : kAllRows, gpu);
    if (selected) co_return std::move(*selected);
    if (has_finer) cutoffs.pop_back();
    shares = shares_for(winners);
    again = write_best_rank_kernel(winners, cutoffs, shares, gpu.limits());
  }
}

Task<physical::Selected> first_rows(const SelectJob& job, Gpu& gpu) {
  const physical::Scan& scan = job.program.scan;
  const u32 limit = job.program.limit.value_or(scan.rows);
  co_return (co_await compact(job.kernel, scan, limit, kAllRows, gpu))
      .value_or(physical::Selected{});
}

// So that they compile beside the first. Their text does not depend on what that finds.
void compile_later_kernels(physical::SelectProgram program, Gpu& gpu) {
  if (!program.rank.empty()) {
    program.scan.row_groups = std::vector<u32>{0};
    gpu.compile_ahead(write_mark_kernel(program, std::array{0U}, gpu.limits()).source);
  }
  gpu.compile_ahead(write_offsets_kernel(program.scan, gpu.limits()).source);
  gpu.compile_ahead(write_scatter_kernel(program.scan, 0, 1, gpu.limits()).source);
}

}  // namespace

std::string SelectJob::reason() const {
  return program.rank.empty()
             ? "Rows are chosen by bitmask, prefix sum and scatter, and the host reads their "
               "values."
             : "Each row group's best ranks give a cutoff, and the host sorts the rows within it.";
}

SelectJob prepare(const physical::SelectProgram& program, const Limits& limits) {
  SelectJob job{program};
  if (program.rank.empty()) {
    job.kernel = write_mark_kernel(program, {}, limits);
  } else {
    job.shares = shares_for(program);
    job.kernel = write_best_rank_kernel(program, {}, job.shares, limits);
  }
  require_fit(job.kernel, limits);
  return job;
}

Task<physical::Selected> run(SelectJob& job, Gpu& gpu) {
  if (!gpu.has_compiled(job.kernel.source)) compile_later_kernels(job.program, gpu);
  return job.program.rank.empty() ? first_rows(job, gpu) : top_rows(job, gpu);
}

}  // namespace sluice::gpu
