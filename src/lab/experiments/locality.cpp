#include "lab/experiments/locality.h"

#include <array>

#include "lab/column.h"

namespace sluice::lab {
namespace {

constexpr u32 kWords = 1024;
constexpr u32 kOtherAmount = 3;

struct Pattern {
  const char* name;
  Placement placement;
};

constexpr auto kPatterns = std::to_array<Pattern>({
    {"all distinct", {.per_lane = 1, .per_warp = 32}},
    {"shared across warps", {.per_lane = 1}},
    {"scattered", kScattered},
    {"one bank", {.per_lane = 32, .per_warp = 1}},
    {"shared within a warp", {.per_warp = 1}},
    {"one address", {}},
});

std::vector<u32> expected_totals(Placement placement, u32 added_by_each) {
  std::vector<u32> words(kWords);
  for (size_t thread = 0; thread < kGroupThreads; ++thread) {
    words[(thread % 32 * placement.per_lane) + (thread / 32 * placement.per_warp) +
          (column_period()[4 * thread] & placement.random_bits)] += added_by_each;
  }
  return words;
}

gpu::KernelSource locality_kernel(bool has_match_any) {
  std::string loops = when(Increment::One, for_each_turn("atomic_add(table[slot], 1u);")) +
                      when(Increment::Other, for_each_turn("atomic_add(table[slot], amount);"));
  // The first lane of those that share a word adds for them all.
  const auto matched = [](const std::string& sum) {
    return for_each_turn(R"(let peers: u32 = match_any(slot);
if ((peers & ((1u << lane) - 1u)) == 0u) { atomic_add(table[slot], )" +
                         sum + "); }");
  };
  if (has_match_any) {
    loops += when(Increment::MatchedOne, matched("popcount(peers)")) +
             when(Increment::MatchedOther, matched("popcount(peers) * amount"));
  }
  return make_kernel({"variant", "turns", "amount", "per_lane", "per_warp", "random_bits"}, kWords,
                     R"(let lane: u32 = local_index % 32u;
let slot: u32 = lane * per_lane + local_index / 32u * per_warp + (column[local_index].x & random_bits);
for (var i: u32 = local_index; i < 1024u; i += 256u) { atomic_store(table[i], 0u); }
barrier();
)" + loops + R"(barrier();
for (var i: u32 = local_index; i < 1024u; i += 256u) {
  let sum: u32 = atomic_load(table[i]);
  if (sum != 0u) { atomic_add(totals[i], sum); }
})");
}

}  // namespace

Trial locality_trial(const Bench& bench, Increment increment, Placement placement) {
  if (bench.gpu == nullptr) return {.skipped = kNoWorkgroups};
  GpuRig& gpu = *bench.gpu;
  if (increment >= Increment::MatchedOne && !gpu.limits().match_any)
    return {.skipped = "only CUDA has match_any, from compute capability 7.0"};
  const bool adds_one = increment == Increment::One || increment == Increment::MatchedOne;
  const u32 amount = adds_one ? 1 : kOtherAmount;
  const u32 workgroups = gpu.threads() / kGroupThreads;
  const auto job_for = [=](u64 turns) {
    return GpuJob{.rows = kLeastRows,
                  .totals = kWords,
                  .passes = {{workgroups,
                              {static_cast<u32>(increment), static_cast<u32>(turns), amount,
                               placement.per_lane, placement.per_warp, placement.random_bits}}}};
  };
  return {.least = 4,
          .most = gpu.most_turns(),
          .time = gpu.timer(locality_kernel(gpu.limits().match_any), job_for),
          .check = [=, &gpu](u64 turns) {
            const auto added_by_each = static_cast<u32>(turns * amount * workgroups);
            return Verdict{
                turns * gpu.threads(),
                difference(gpu.read_totals(kWords), expected_totals(placement, added_by_each))};
          }};
}

std::vector<Experiment> locality_experiments(const Bench& bench) {
  std::vector<Step> patterns;
  for (u32 index = 0; index < kPatterns.size(); ++index)
    patterns.push_back({kPatterns[index].name, index});
  const auto placed = [&](Increment increment) {
    return [=](u32 index) { return locality_trial(bench, increment, kPatterns[index].placement); };
  };
  const auto keyed = [&](Increment increment) {
    return [=](u32 keys) { return locality_trial(bench, increment, {.random_bits = keys - 1}); };
  };
  return {{{.id = "locality",
            .title = "Workgroup atomics, by where the threads add",
            .axis = "The threads' words",
            .phrase = "with the words “{}”",
            .unit = Unit::UpdatesPerSecond,
            .has_ordered_steps = false,
            .compares_steps = true},
           patterns,
           {{"add 1", placed(Increment::One)}, {"add 3", placed(Increment::Other)}}},
          {{"match-any", "match_any against a plain add in workgroup memory", "Distinct keys",
            "at a key count of {}", Unit::UpdatesPerSecond},
           {{"1", 1}, {"2", 2, false}, {"4", 4}, {"16", 16, false}, {"1,024", 1024}},
           {{"plain, add 1", keyed(Increment::One)},
            {.name = "plain, add 3", .trial = keyed(Increment::Other), .task = 1},
            {"match_any, add 1", keyed(Increment::MatchedOne)},
            {.name = "match_any, add 3", .trial = keyed(Increment::MatchedOther), .task = 1}}}};
}

}  // namespace sluice::lab
