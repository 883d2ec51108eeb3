// Usage: cub_baseline COLUMN select BOUND...
//        cub_baseline COLUMN histogram BINS COUNTS
//        cub_baseline COLUMN sort ORDER
// Times CUB over a file of u32, with the column and all scratch memory already on the device.
//
// `select` keeps the values below a bound, and then instead their row numbers. For each bound it
// prints two lines: the milliseconds, then the count and the sum of what was kept.
// `histogram` writes the counts to a file, and prints the milliseconds without and with their copy
// to the host. It prints nothing where CUB's scratch memory would be too large.
// `sort` takes the file for doubles, writes their row numbers in order, and prints the milliseconds.
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <filesystem>
#include <fstream>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using u32 = std::uint32_t;

template <typename T>
using CudaArray = std::unique_ptr<T[], cudaError_t (*)(void*)>;

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <typename T>
CudaArray<T> on_device(size_t count) {
  T* data = nullptr;
  require(cudaMalloc(&data, count * sizeof(T)));
  return {data, cudaFree};
}

CudaArray<u32> pinned(size_t count) {
  u32* data = nullptr;
  require(cudaMallocHost(&data, count * sizeof(u32)));
  return {data, cudaFreeHost};
}

void copy(u32* to, const u32* from, size_t count) {
  require(cudaMemcpy(to, from, count * sizeof(u32), cudaMemcpyDefault));
}

struct Column {
  int rows;
  CudaArray<u32> values;
};

Column upload(const char* path) {
  const size_t rows = std::filesystem::file_size(path) / sizeof(u32);
  const std::unique_ptr<u32[]> values(new u32[rows]);
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(values.get()), rows * sizeof(u32)))
    throw std::runtime_error("the column cannot be read");
  Column column{static_cast<int>(rows), on_device<u32>(rows)};
  copy(column.values.get(), values.get(), rows);
  return column;
}

// The median of five rounds, after an untimed one. A round queues its launches back to back.
template <typename Launch>
double median_ms(int launches, Launch launch) {
  std::vector<double> times;
  for (int round = 0; round <= 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i) launch();
    require(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::milli> elapsed =
        std::chrono::steady_clock::now() - start;
    if (round > 0) times.push_back(elapsed.count() / launches);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

struct ValueBelow {
  u32 bound;
  __device__ bool operator()(u32 value) const { return value < bound; }
};

// `select(scratch, scratch_bytes, kept, count)` is a call of CUB.
template <typename Select>
void print_selection(int rows, Select select) {
  const auto kept = on_device<u32>(rows);
  const auto count = on_device<u32>(1);
  size_t bytes = 0;
  require(select(nullptr, bytes, kept.get(), count.get()));
  const auto scratch = on_device<char>(bytes);
  const double ms =
      median_ms(20, [&] { require(select(scratch.get(), bytes, kept.get(), count.get())); });

  u32 found = 0;
  copy(&found, count.get(), 1);
  std::vector<u32> output(found);
  copy(output.data(), kept.get(), found);
  std::printf("%g %u %llu\n", ms, found, std::accumulate(output.begin(), output.end(), 0ULL));
}

void print_selections(const Column& column, u32 bound) {
  const u32* values = column.values.get();
  print_selection(column.rows, [&](void* scratch, size_t& bytes, u32* kept, u32* count) {
    return cub::DeviceSelect::If(scratch, bytes, values, kept, count, column.rows,
                                 ValueBelow{bound});
  });
  print_selection(column.rows, [&](void* scratch, size_t& bytes, u32* kept, u32* count) {
    return cub::DeviceSelect::FlaggedIf(scratch, bytes, thrust::counting_iterator<u32>(0), values,
                                        kept, count, column.rows, ValueBelow{bound});
  });
}

void print_histogram(const Column& column, u32 bins, const char* counts_path) {
  const u32* keys = column.values.get();
  const auto counts = on_device<u32>(bins);
  size_t bytes = 0;
  const auto histogram = [&](void* scratch) {
    require(cub::DeviceHistogram::HistogramEven(scratch, bytes, keys, counts.get(),
                                                static_cast<int>(bins) + 1, 0U, bins, column.rows));
  };
  histogram(nullptr);
  // Each block has a copy of every bin there, and CUB finds it by a 32-bit offset.
  if (bytes / sizeof(u32) > INT_MAX) return;
  const auto scratch = on_device<char>(bytes);
  const auto on_host = pinned(bins);
  const double device_ms = median_ms(5, [&] { histogram(scratch.get()); });
  const double with_copy_ms = median_ms(1, [&] {
    histogram(scratch.get());
    copy(on_host.get(), counts.get(), bins);
  });
  std::ofstream(counts_path, std::ios::binary)
      .write(reinterpret_cast<const char*>(on_host.get()), bins * sizeof(u32));
  std::printf("%g %g\n", device_ms, with_copy_ms);
}

void print_sort(const Column& column, const char* order_path) {
  const int rows = column.rows / 2;
  const auto* keys = reinterpret_cast<const double*>(column.values.get());
  std::vector<u32> order(rows);
  std::iota(order.begin(), order.end(), 0U);
  const auto numbers = on_device<u32>(rows);
  copy(numbers.get(), order.data(), rows);
  const auto sorted_keys = on_device<double>(rows);
  const auto sorted_numbers = on_device<u32>(rows);
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    require(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys.get(), numbers.get(),
                                            sorted_numbers.get(), rows));
  };
  sort(nullptr);
  const auto scratch = on_device<char>(bytes);
  std::printf("%g\n", median_ms(1, [&] { sort(scratch.get()); }));
  copy(order.data(), sorted_numbers.get(), rows);
  std::ofstream(order_path, std::ios::binary)
      .write(reinterpret_cast<const char*>(order.data()), rows * sizeof(u32));
}

u32 number(const char* text) { return static_cast<u32>(std::stoul(text)); }

}  // namespace

int main(int argc, char** argv) try {
  const std::string task = argc > 3 ? argv[2] : "";
  if (task == "select") {
    const Column column = upload(argv[1]);
    for (int i = 3; i < argc; ++i) print_selections(column, number(argv[i]));
  } else if (task == "histogram" && argc == 5) {
    print_histogram(upload(argv[1]), number(argv[3]), argv[4]);
  } else if (task == "sort") {
    print_sort(upload(argv[1]), argv[3]);
  } else {
    throw std::runtime_error(
        "usage: cub_baseline COLUMN select BOUND... | histogram BINS COUNTS | sort ORDER");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
