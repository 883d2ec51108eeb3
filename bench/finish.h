#pragma once

#include "base/task.h"

namespace sluice {

// For a benchmark that drives a device itself, outside any task.
inline void finish(Pending& work) {
  while (!work.poll()) work.wait();
}

}  // namespace sluice
