#pragma once

#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/integers.h"

namespace sluice::exec::join {

// Values with the greatest of each block of them, of each block of those, and so on. A search then
// takes logarithmic time for each value that it finds, however many it passes over.
class Maxima {
 public:
  Maxima() = default;
  explicit Maxima(Buffer<u64> values);

  // The first place from `first` whose value is at least `least`, or one that is not before `end`.
  [[nodiscard]] size_t next(size_t first, size_t end, u64 least) const;

 private:
  static constexpr int kBlockBits = 3;
  static constexpr size_t kBlock = size_t{1} << kBlockBits;

  std::vector<Buffer<u64>> levels_;
};

}  // namespace sluice::exec::join
