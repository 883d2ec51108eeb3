// Turns a grouping's table into columns on the device, so that HAVING, a top-k, a join or another
// grouping reads it there.
#pragma once

#include "gpu/jobs.h"
#include "physical/grouping.h"

namespace sluice::gpu {

// The keys, and then the aggregates.
struct DeviceGroups {
  u32 count = 0;
  u32 most_rows = 0;  // Of one group.
  u32 live_rows = 0;
  std::vector<ColumnPtr> columns;
};

// Of the only pass over the only segment. Counts, extremes, sums and means can.
[[nodiscard]] bool finishes_on_device(const physical::Grouping& grouping,
                                      const physical::Pass& pass);

// Nothing if a total may be too large, or the keys take several scans.
Task<std::optional<DeviceGroups>> run_to_columns(GroupJob& job, const physical::Grouping& grouping,
                                                 const physical::Pass& pass, Gpu& gpu);

}  // namespace sluice::gpu
