#include "storage/cardinality.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace sluice {
namespace {

// HyperLogLog (Flajolet and others, 2007). Its standard error is 1.04 / sqrt(registers).
constexpr int kRegisterBits = 12;
using Registers = std::array<u8, size_t{1} << kRegisterBits>;

constexpr u32 kBatchRows = 1024;
constexpr u32 kStretchRows = 256 * kBatchRows;

void add_batch(std::span<const Codes* const> columns, u32 first, u32 count, Registers& registers) {
  std::array<u64, kBatchRows> hashes{};
  for (const Codes* const column : columns) {
    column->visit([&](const auto* codes) {
      for (u32 i = 0; i < count; ++i) hashes[i] = mix_hash(hashes[i], codes[first + i]);
    });
  }
  for (u32 i = 0; i < count; ++i) {
    // One round spreads neighbouring codes too evenly to pass for random.
    const u64 hash = mix_hash(hashes[i], 0);
    const auto zeros = static_cast<u8>(std::countr_zero(hash) + 1);
    u8& most = registers[static_cast<size_t>(hash >> (64 - kRegisterBits))];
    if (zeros > most) most = zeros;
  }
}

double estimate(const Registers& registers) {
  constexpr double kSize = std::tuple_size_v<Registers>;
  double sum = 0;
  for (const u8 zeros : registers) sum += std::ldexp(1.0, -zeros);
  const double harmonic = 0.7213 * kSize * kSize / sum;
  const auto empty = static_cast<double>(std::ranges::count(registers, 0));
  return harmonic < 2.5 * kSize && empty != 0 ? kSize * std::log(kSize / empty) : harmonic;
}

}  // namespace

double measure_cardinality(std::span<const Codes* const> columns, Workers& workers) {
  const u32 rows = columns.front()->size();
  std::vector<Registers> by_thread(workers.size());
  workers.for_each(ceil_div(rows, kStretchRows), [&](size_t stretch, unsigned thread) {
    const auto start = static_cast<u32>(stretch * kStretchRows);
    const u32 end = std::min(start + kStretchRows, rows);
    for (u32 first = start; first < end; first += kBatchRows)
      add_batch(columns, first, std::min(kBatchRows, end - first), by_thread[thread]);
  });
  Registers all{};
  for (const Registers& own : by_thread)
    std::ranges::transform(all, own, all.begin(), [](u8 a, u8 b) { return std::max(a, b); });
  return std::clamp<double>(estimate(all), std::min(rows, 1U), rows);
}

}  // namespace sluice
