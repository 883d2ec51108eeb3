#pragma once

#include <span>
#include <vector>

#include "base/integers.h"

namespace sluice::io {

struct ByteRange {
  u64 begin = 0;
  u64 end = 0;

  [[nodiscard]] u64 size() const { return end - begin; }
  bool operator==(const ByteRange&) const = default;
};

// What is worth asking a server for, to get these ranges of a file of that size. They may overlap,
// or reach past its end.
[[nodiscard]] std::vector<ByteRange> coalesced(std::vector<ByteRange> ranges, u64 file_size);

// The bytes of a file that is not on this machine's disk.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  [[nodiscard]] virtual u64 size() const = 0;
  // If not, a reader had better say first which ranges it will read.
  [[nodiscard]] virtual bool comes_whole() const = 0;
  // Throws unless it can fill `out`. Any number of threads may call it.
  virtual void read(u64 offset, std::span<char> out) const = 0;
};

}  // namespace sluice::io
