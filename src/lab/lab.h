// The lab answers "what do atomics cost on this device?".
//
//   experiments/  say what to run: for each chart, a `Trial` for each variant at each step
//   GpuRig        runs a trial's kernels directly on a `gpu::Device`; CpuRig, its loops on threads
//   trial.h       sizes a trial from the clock, times it, and has it check its result
//   output/       turns the `Report` into tables, JSON and a page of charts with advice
//   rates.h       takes the router's figures from the same trials
#pragma once

#include <functional>
#include <string>

#include "gpu/device.h"
#include "lab/trial.h"
#include "sluice/sluice.h"

namespace sluice::lab {

// Told the title of each experiment as it starts.
using Announce = std::function<void(const DeviceReport& device, const std::string& title)>;

struct Request {
  Backend backend = Backend::Auto;  // `Auto` is the CPU, and every API that has a real GPU.
  std::string device;               // As in `Options`.
  unsigned threads = 0;             // 0 uses every core.
  bool quick = false;
  Announce announce;
};

// Throws if a forced back end is absent. Wrong results and failed devices are in the report.
[[nodiscard]] Report run_lab(const Request& request);

[[nodiscard]] DeviceReport measure_cpu(unsigned threads, const Effort& effort,
                                       const Announce& announce = {});
[[nodiscard]] DeviceReport measure_gpu(Backend backend, const gpu::Adapter& adapter,
                                       const Effort& effort, const Announce& announce = {});

}  // namespace sluice::lab
