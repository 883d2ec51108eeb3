#pragma once

#include <span>
#include <string>

#include "base/integers.h"

namespace sluice::io {

// An open file that any number of threads may read at once.
class RandomAccessFile {
 public:
  explicit RandomAccessFile(const std::string& path);
  RandomAccessFile(const RandomAccessFile&) = delete;
  RandomAccessFile& operator=(const RandomAccessFile&) = delete;
  ~RandomAccessFile();

  [[nodiscard]] u64 size() const;
  // Throws unless it can fill `out`.
  void read(u64 offset, std::span<char> out) const;

 private:
  int descriptor_;
};

}  // namespace sluice::io
