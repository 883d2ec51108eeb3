#include "lab/experiments/grouping.h"

#include <fmt/format.h>

#include "lab/column.h"

namespace sluice::lab {
namespace {

// As many as have a copy for each of 32 lanes.
constexpr u32 kSkewedBins = kTableWords / 32;

// Sums without limbs wrap at 32 bits.
std::vector<u32> expected_totals(const Grouping& grouping, u64 rows) {
  std::vector<u64> exact(grouping.bins);
  visit_column(rows, [&](u32 x, u64 times) {
    exact[grouping.key_of(x)] += grouping.sums ? times * x : times;
  });
  std::vector<u32> words(grouping.words());
  for (u32 word = 0; word < words.size(); ++word)
    words[word] = static_cast<u32>(exact[word % grouping.bins] >> (32 * (word / grouping.bins)));
  return words;
}

// A race can lose all of a bin's updates but one, and cannot invent any.
Verdict count_lost(std::span<const u32> found, std::span<const u32> expected, u64 rows) {
  u64 lost = 0;
  for (size_t bin = 0; bin < found.size(); ++bin) {
    if (found[bin] > expected[bin] || (found[bin] == 0 && expected[bin] != 0))
      return {rows, fmt::format("bin {} holds {}, which no race of {} updates leaves", bin,
                                found[bin], expected[bin])};
    lost += expected[bin] - found[bin];
  }
  return {.items = rows, .lost = lost};
}

std::string why_not(const Bench& bench, const Grouping& grouping) {
  const Table table = grouping.table;
  if (table == Table::ThreadLocal)
    return bench.gpu != nullptr ? "a GPU's thread has too little memory of its own" : "";
  if (table == Table::Global || table == Table::Retried || table == Table::Racy) return "";
  if (bench.cpu != nullptr) return kNoWorkgroups;
  return grouping.words() > kTableWords ? "the bins outgrow 16 KiB of workgroup memory" : "";
}

// `shape` gives the bins and the skew at a step.
std::vector<Variant> grouping_variants(const Bench& bench, bool sums, Grouping (*shape)(u32)) {
  const auto with = [&](Table table) {
    return [=](u32 step) {
      Grouping grouping = shape(step);
      grouping.table = table;
      grouping.sums = sums;
      return grouping_trial(bench, grouping);
    };
  };
  std::vector<Variant> variants = {sums ? Variant{"global retry loop", with(Table::Retried)}
                                        : Variant{"racy, no atomics", with(Table::Racy), true},
                                   {"global atomic", with(Table::Global)},
                                   {"lane copies", with(Table::LaneCopies)},
                                   {"workgroup atomic", with(Table::Workgroup)},
                                   {"thread-local tables", with(Table::ThreadLocal)}};
  if (sums) variants.push_back({"64-bit limbs in lane copies", with(Table::Limbs)});
  return variants;
}

}  // namespace

Trial grouping_trial(const Bench& bench, const Grouping& grouping) {
  return {.skipped = why_not(bench, grouping),
          .least = kLeastRows,
          .most = bench.rig().most_rows(),
          .time = bench.gpu != nullptr ? grouping_timer(*bench.gpu, grouping)
                                       : grouping_timer(*bench.cpu, grouping),
          .check = [=](u64 rows) {
            const std::vector<u32> found = bench.rig().read_totals(grouping.words());
            const std::vector<u32> expected = expected_totals(grouping, rows);
            if (grouping.table == Table::Racy) return count_lost(found, expected, rows);
            return Verdict{rows, difference(found, expected)};
          }};
}

std::vector<Experiment> grouping_experiments(const Bench& bench) {
  const std::vector<Step> bins = {{"1", 1, false},     {"16", 16},      {"128", 128, false},
                                  {"129", 129, false}, {"1,024", 1024}, {"65,536", 65536}};
  const auto even = [](u32 step) { return Grouping{.bins = step}; };
  const auto skewed = [](u32 step) { return Grouping{.bins = kSkewedBins, .hot = step}; };
  return {{{"histogram", "A histogram, by its bins", "Bins", "at a bin count of {}"},
           bins,
           grouping_variants(bench, false, even)},
          {by_skew("histogram-skew", "A histogram of 128 bins, by its skew"), skew_steps(),
           grouping_variants(bench, false, skewed)},
          {{"sums", "Grouped sums, by their groups", "Groups", "at a group count of {}"},
           bins,
           grouping_variants(bench, true, even)},
          {by_skew("sums-skew", "Sums of 128 groups, by their skew"), skew_steps(),
           grouping_variants(bench, true, skewed)}};
}

}  // namespace sluice::lab
