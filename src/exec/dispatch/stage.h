#pragma once

#include <string>
#include <vector>

#include "physical/program.h"
#include "route/explanation.h"

namespace sluice::exec {

// The programs of one scan that ran the same way.
struct Stage {
  size_t scan = 0;
  std::string backend;
  std::string strategy;
  u64 rows = 0;
  u64 rows_read = 0;  // After skipping row groups.
  u64 live_rows = 0;
  physical::Estimate estimate;
  std::vector<std::string> reasons;
  size_t pass = 0;  // Each pass reads the same rows again.
  route::Tier tier = route::Tier::CallingThread;
  route::Explanation explanation;  // Of the first program.
  std::string_view gpu_name;
  double predicted_ms = 0;
  double actual_ms = 0;
  u64 groups = 1;
  u64 hottest_rows = 0;
  u32 queries_in_scan = 1;

  // An object with each guard's outcome.
  [[nodiscard]] std::string guards_json() const;
};

}  // namespace sluice::exec
