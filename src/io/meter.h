#pragma once

#include <algorithm>
#include <mutex>
#include <string>

#include "base/workers.h"

namespace sluice::io {

// Adds up the bytes that the threads of one load have read, and reports them.
class Meter {
 public:
  Meter(Workers& workers, std::string what, u64 total)
      : workers_(workers), what_(std::move(what)), total_(std::max<u64>(total, 1)) {}

  // Readers only estimate their shares, so this stops short of the total.
  void add(u64 bytes) {
    const std::scoped_lock lock(mutex_);
    done_ = std::min(done_ + bytes, total_ - 1);
    workers_.report(what_, done_, total_);
  }
  void finish() { workers_.report(what_, total_, total_); }

 private:
  Workers& workers_;
  std::string what_;
  u64 total_;
  u64 done_ = 0;
  std::mutex mutex_;
};

}  // namespace sluice::io
