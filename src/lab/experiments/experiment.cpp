#include "lab/experiments/experiment.h"

#include <algorithm>
#include <iterator>

#include "lab/output/wording.h"

namespace sluice::lab {

std::vector<Step> density_steps() {
  return {{"0.1%", 1},  {"1%", 10, false},   {"5%", 50, false},
          {"10%", 100}, {"50%", 500, false}, {"100%", 1000}};
}

std::vector<Step> skew_steps() {
  return {{"0%", 0}, {"10%", 102, false}, {"50%", 512, false}, {"90%", 922}, {"100%", 1024, false}};
}

Heading by_skew(std::string id, std::string title) {
  return {std::move(id), std::move(title), "Rows sent to one hot key",
          "with {} of the rows sent to one key"};
}

std::vector<Step> thread_steps(const Bench& bench) {
  const u32 most = bench.rig().threads();
  std::vector<u32> counts;
  if (bench.gpu != nullptr) {
    counts = {1, 32, 256, 4096, 65536};
    std::erase_if(counts, [most](u32 count) { return count > most; });
  } else {
    for (u32 count = 1; count < most; count *= most > 32 ? 4 : 2) counts.push_back(count);
    counts.push_back(most);
  }
  std::vector<Step> steps;
  for (const u32 count : counts)
    steps.push_back({with_commas(count), count, steps.size() % 2 == 0 || count == counts.back()});
  return steps;
}

std::vector<Experiment> all_experiments(const Bench& bench) {
  std::vector<Experiment> all;
  for (const auto family :
       {counting_experiments, compaction_experiments, grouping_experiments, join_build_experiments,
        locality_experiments, operation_experiments, bystander_experiments})
    std::ranges::move(family(bench), std::back_inserter(all));
  return all;
}

}  // namespace sluice::lab
