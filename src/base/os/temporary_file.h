#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice::os {

// A file in $TMPDIR that only this user can open. It has no name, so the system frees it however
// the process ends. Any threads may use it at once.
class TemporaryFile {
 public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  // Returns where they start.
  u64 append(std::string_view bytes);
  void read(u64 offset, std::span<char> out) const;

 private:
  [[noreturn]] void fail_to(std::string_view action) const;

  std::string folder_;
  int descriptor_ = -1;
  std::atomic<u64> size_ = 0;
};

}  // namespace sluice::os
