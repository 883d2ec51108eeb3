#include "storage/distribution.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace sluice {
namespace {

// Up to this many codes, each thread can count every one in a table that stays in its cache.
constexpr u64 kCountedCodes = u64{1} << 19;
constexpr u32 kSampleRows = u32{1} << 17;
constexpr u32 kChunkRows = u32{1} << 20;

struct Tally {
  u64 code;
  u64 rows;
};

std::vector<Tally> count_every_code(const Codes& codes, u64 last_code, Workers& workers) {
  std::vector<std::vector<u32>> counts(workers.size());
  workers.for_each(ceil_div(codes.size(), kChunkRows), [&](size_t chunk, unsigned thread) {
    counts[thread].resize(static_cast<size_t>(last_code) + 1);
    u32* const own = counts[thread].data();
    const size_t first = chunk * kChunkRows;
    const size_t count = std::min<size_t>(kChunkRows, codes.size() - first);
    codes.visit([&](const auto* all) {
      for (const auto code : std::span(all + first, count)) ++own[code];
    });
  });
  std::erase_if(counts, [](const auto& own) { return own.empty(); });
  std::vector<Tally> tallies;
  for (size_t code = 0; code <= last_code; ++code) {
    u64 rows = 0;
    for (const auto& own : counts) rows += own[code];
    if (rows != 0) tallies.push_back({code, rows});
  }
  return tallies;
}

// One row from each of `size` equal stretches, at a random place so that no period fools it.
std::vector<u32> sample_rows(u32 rows, u32 size) {
  std::minstd_rand random(rows);
  std::vector<u32> sample(size);
  for (u32 i = 0; i < size; ++i) {
    const u64 first = u64{rows} * i / size;
    const u64 end = u64{rows} * (i + 1) / size;
    sample[i] = static_cast<u32>(first + (random() % (end - first)));
  }
  return sample;
}

std::vector<u64> codes_at(const Codes& codes, std::span<const u32> rows) {
  std::vector<u64> sample(rows.size());
  codes.gather(rows, sample);
  return sample;
}

std::vector<Tally> count_sample(std::vector<u64> sample) {
  std::ranges::sort(sample);
  std::vector<Tally> tallies;
  for (const u64 code : sample) {
    if (tallies.empty() || tallies.back().code != code) tallies.push_back({code, 0});
    ++tallies.back().rows;
  }
  return tallies;
}

// Chao1: values seen once, against those seen twice, tell how many were not seen. The last term
// corrects for sampling without replacement: the rest of the rows can hold only so many.
double estimate_distinct(std::span<const Tally> tallies, size_t sampled, u32 rows) {
  const auto once = static_cast<double>(std::ranges::count(tallies, u64{1}, &Tally::rows));
  const auto twice = static_cast<double>(std::ranges::count(tallies, u64{2}, &Tally::rows));
  const double odds = static_cast<double>(sampled) / static_cast<double>(rows - sampled);
  return std::round(static_cast<double>(tallies.size()) +
                    (once * (once - 1) / ((2 * (twice + 1)) + (once * odds))));
}

std::vector<u64> quantiles_of(std::span<const Tally> tallies, u64 values) {
  std::vector<u64> quantiles;
  u64 seen = 0;
  for (const Tally& tally : tallies) {
    seen += tally.rows;
    while (quantiles.size() <= Distribution::kBuckets &&
           (values - 1) * quantiles.size() / Distribution::kBuckets < seen) {
      quantiles.push_back(tally.code);
    }
  }
  return quantiles;
}

double mean_run_length(const Codes& codes, std::span<const u32> rows) {
  const auto starts = codes.visit([&](const auto* all) {
    return std::ranges::count_if(rows,
                                 [all](u32 row) { return row == 0 || all[row] != all[row - 1]; });
  });
  return static_cast<double>(rows.size()) / std::max(1.0, static_cast<double>(starts));
}

}  // namespace

Combinations count_combinations(std::span<const Codes* const> columns) {
  // A query waits for this, the first time that it groups by these columns.
  constexpr u32 kRows = u32{1} << 14;
  const u32 rows = columns.front()->size();
  const std::vector<u32> sample = sample_rows(rows, std::min(rows, kRows));
  std::vector<u64> hashes(sample.size());
  for (const Codes* const column : columns) {
    std::ranges::transform(
        hashes, codes_at(*column, sample), hashes.begin(),
        [](u64 hash, u64 code) { return std::rotl((hash ^ code) * 0x9e3779b97f4a7c15, 32); });
  }
  const std::vector<Tally> tallies = count_sample(std::move(hashes));
  const auto hottest = static_cast<double>(std::ranges::max(tallies, {}, &Tally::rows).rows);
  if (sample.size() == rows) return {static_cast<double>(tallies.size()), hottest / rows};
  // Among many rare combinations, chance alone repeats some.
  return {estimate_distinct(tallies, kRows, rows), std::max(0.0, hottest - 2) / kRows};
}

Distribution measure_distribution(const Codes& codes, const Encoding& encoding, Workers& workers) {
  Distribution result;
  if (codes.size() == 0) return result;
  const std::vector<u32> sample = sample_rows(codes.size(), std::min(codes.size(), kSampleRows));
  result.mean_run_length = mean_run_length(codes, sample);

  const bool counted = encoding.last_code() < kCountedCodes;
  result.sampled = !counted && sample.size() < codes.size();
  std::vector<Tally> tallies = counted ? count_every_code(codes, encoding.last_code(), workers)
                                       : count_sample(codes_at(codes, sample));
  std::erase_if(tallies, [&](const Tally& tally) { return tally.code == encoding.null_code; });
  u64 values = 0;
  for (const Tally& tally : tallies) values += tally.rows;
  result.quantiles = quantiles_of(tallies, values);

  result.distinct = tallies.size();
  if (result.sampled) {
    const double most = std::min<double>(codes.size(), static_cast<double>(encoding.max_code) + 1);
    result.distinct = static_cast<u64>(
        encoding.dictionary
            ? most
            : std::min(most, estimate_distinct(tallies, sample.size(), codes.size())));
  }

  const auto seen = static_cast<double>(counted ? codes.size() : sample.size());
  std::vector<Tally> top(std::min(tallies.size(), Distribution::kFrequent));
  std::ranges::partial_sort_copy(tallies, top, [](const Tally& a, const Tally& b) {
    return a.rows != b.rows ? a.rows > b.rows : a.code < b.code;
  });
  for (const Tally& tally : top) {
    result.frequent.push_back({tally.code, static_cast<double>(tally.rows) / seen});
  }
  return result;
}

}  // namespace sluice
