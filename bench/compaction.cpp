// Usage: compaction COLUMN BOUND...
// Times the engine's kernels for `where v < BOUND` on CUDA, over a file of u32. The row numbers
// stay on the device and launches are queued back to back, as in cub_baseline.cu. Prints a line for
// each bound: the milliseconds, then the count and the sum of the row numbers.
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <fstream>
#include <limits>
#include <numeric>

#include "base/stopwatch.h"
#include "gpu/adapters.h"
#include "gpu/jobs.h"
#include "gpu/kernels/select_kernels.h"
#include "lab/synthetic_table.h"

namespace {

using namespace sluice;  // NOLINT(google-build-using-namespace)
using gpu::Scratch;

lab::SyntheticTable read_table(const char* path) {
  Buffer<u32> values(std::filesystem::file_size(path) / sizeof(u32));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(values.data()),
                 static_cast<std::streamsize>(values.size() * sizeof(u32))))
    throw std::runtime_error("the column cannot be read");
  Workers workers(0);
  lab::SyntheticTable table(static_cast<u32>(values.size()));
  table.add("v", std::numeric_limits<u32>::max(), [&](u64 row) { return values[row]; }, workers);
  return table;
}

void read(gpu::Gpu& gpu, Scratch from, std::span<u32> to) { run_to_end(gpu.read({{from, 0, to}})); }

void print_compaction(const physical::SelectProgram& program, gpu::Gpu& gpu) {
  constexpr int kLaunches = 20;
  constexpr int kRounds = 5;
  const physical::Scan& scan = program.scan;
  const std::array kernels = {gpu::write_mark_kernel(program, {}, gpu.limits()),
                              gpu::write_offsets_kernel(scan, gpu.limits()),
                              gpu::write_scatter_kernel(scan, 0, scan.rows, gpu.limits())};
  gpu.reserve(Scratch::Mask, u64{gpu::kMaskWords} * scan.group_count());
  gpu.reserve(Scratch::Output, scan.rows);

  std::array<u32, gpu::kHeaderWords> header{};
  std::vector<double> times;
  for (int round = 0; round <= kRounds; ++round) {
    const Stopwatch watch;
    for (int launch = 0; launch < kLaunches; ++launch) {
      gpu.reserve_zeros(Scratch::Table, gpu::kHeaderWords + scan.group_count());
      for (const gpu::KernelCall& kernel : kernels) run_to_end(gpu.launch(kernel));
    }
    read(gpu, Scratch::Table, header);
    if (round > 0) times.push_back(watch.ms() / kLaunches);  // The first uploads and compiles.
  }
  std::ranges::sort(times);

  Buffer<u32> rows(header[gpu::kCountWord]);
  read(gpu, Scratch::Output, rows);
  fmt::println("{} {} {}", times[kRounds / 2], rows.size(),
               std::accumulate(rows.begin(), rows.end(), u64{0}));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: compaction COLUMN BOUND...");
  const lab::SyntheticTable table = read_table(argv[1]);
  gpu::Gpu gpu(gpu::choose_adapter(Backend::Cuda), std::nullopt);
  for (const char* bound : std::span(argv + 2, argv + argc)) {
    const auto program = table.program_of(fmt::format("select v from t where v < {}", bound));
    print_compaction(std::get<physical::SelectProgram>(program), gpu);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
