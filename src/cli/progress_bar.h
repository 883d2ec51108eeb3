#pragma once

#include <chrono>
#include <optional>

#include "sluice/sluice.h"

namespace sluice::cli {

// Draws a load's progress on standard error, once the load has lasted long enough to need it.
class ProgressBar {
 public:
  void update(const Progress& progress);
  // Erases the bar, and forgets the load.
  void clear();

 private:
  std::optional<std::chrono::steady_clock::time_point> next_draw_;
  bool drawn_ = false;
};

}  // namespace sluice::cli
