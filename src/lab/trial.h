// A trial is one point of a chart: work that can be run at any size, and a check of its result.
#pragma once

#include <functional>
#include <string>

#include "base/stopwatch.h"
#include "lab/report.h"

namespace sluice::lab {

// Runs the work `repeats` times, each from a clean state, and returns the milliseconds of them all.
using Timer = std::function<double(u64 size, u32 repeats)>;

struct Trial {
  std::string skipped;  // Why the device cannot run it.
  u64 least = 1;        // Sizes, in rows or in turns of each thread. Both are powers of two.
  u64 most = 1;
  Timer time;
  std::function<Verdict(u64 size)> check;  // Of the last run.
};

struct Effort {
  double sample_ms = 5;
  u32 samples = 5;
  double warm_up_ms = 500;
  bool every_step = true;
};

inline constexpr Effort kQuickEffort{
    .sample_ms = 2, .samples = 3, .warm_up_ms = 200, .every_step = false};

// The device's sustained pace: the size grows, and then runs repeat, until they fill a sample.
[[nodiscard]] Point measure_sustained(const Trial& trial, const Effort& effort);
// One run of the largest size from start to end, unless the device is too slow for it.
[[nodiscard]] Point measure_whole(const Trial& trial, const Effort& effort);
// An idle GPU lowers its clock.
void warm_up(const Trial& trial, double ms);

}  // namespace sluice::lab
