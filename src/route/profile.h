// What a machine's processors cost, as `sluice calibrate` measures it and the router predicts by.
// The defaults are those of an H100 and of its host.
#pragma once

#include <string>
#include <vector>

#include "gpu/device.h"
#include "sluice/sluice.h"

namespace sluice::route {

// Nanoseconds are the whole device's, when it is busy: elapsed time over the number of items.
struct GpuRates {
  double compile_ms = 200;          // One kernel of a query's size.
  double round_trip_us = 12;        // A launch, and one word read back.
  double upload_ns = 0.24;          // A byte, from ordinary host memory.
  double read_back_ns = 0.19;       // A byte.
  double read_ns = 0.00033;         // A byte of device memory.
  double local_atomic_ns = 5e-4;    // An add in workgroup memory, to scattered words.
  double global_atomic_ns = 0.013;  // An add in device memory, to 65,536 scattered words.
  double hot_atomic_ns = 0.73;      // The same, to a word that most rows add to.
};

// Nanoseconds are one thread's, unless a comment says otherwise.
struct CpuRates {
  double wake_us = 25;       // To hand a scan to the pool and hear that it has ended.
  double thread_gain = 0.6;  // What each further thread adds, as a share of the first.
  double memory_ns = 0.018;  // A byte from main memory, with every thread reading.
  double filter_ns = 0.06;   // A byte tested against a range.
  double reduce_ns = 0.2;    // A word of a row, added to one total.
  double update_ns = 0.75;   // A word or a key of a row, added to its group in the cache.
  double miss_ns = 8;        // A row whose group is not in the cache.
  double hash_ns = 8;        // A row whose key is hashed.
  double operator_ns = 2.5;  // An operator evaluated for a row.
  double group_ns = 4;       // A word of a group that is returned.

  [[nodiscard]] double speed_of(double threads) const { return 1 + ((threads - 1) * thread_gain); }
};

struct Rates {
  CpuRates cpu;
  GpuRates gpu;
  unsigned threads = 1;  // That finish the groups which a GPU returns.
};

struct MeasuredGpu {
  Backend backend = Backend::Cuda;
  std::string name;
  GpuRates rates;
};

struct Profile {
  CpuRates cpu;
  std::vector<MeasuredGpu> gpus;

  // Null if that device was not measured.
  [[nodiscard]] const GpuRates* measured(Backend backend, std::string_view name) const;
};

[[nodiscard]] GpuRates built_in_rates(Backend backend, gpu::Adapter::Kind kind);

// Stands in for a GPU that has not been found, to tell whether looking for one could pay.
inline constexpr gpu::Limits kTypicalGpu{.compute_units = 64,
                                         .workgroup_threads = 1024,
                                         .workgroup_bytes = 96 << 10,
                                         .bindings = 256,
                                         .buffer_bytes = u64{8} << 30,
                                         .memory_bytes = u64{16} << 30,
                                         .f64 = true,
                                         .wide_atomics = true,
                                         .subgroups = true};

}  // namespace sluice::route
