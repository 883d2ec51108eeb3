// The published experiment: one count of a million rows, as more and more of them match. Unlike
// the rest of the lab it never blocks on the device, so a browser can run it.
#pragma once

#include <functional>
#include <string_view>

#include "base/workers.h"
#include "gpu/device.h"
#include "lab/report.h"

namespace sluice::lab {

struct MillionRowCount {
  bool on_gpu = false;
  std::string_view variant;
  double density = 0;
  Point point;
  size_t total = 0;  // How many counts there are in all.
};

// Without an adapter, only the threads count.
Task<Done> count_million_rows(const gpu::Adapter* adapter, Workers& workers,
                              std::function<void(const MillionRowCount&)> report);

}  // namespace sluice::lab
