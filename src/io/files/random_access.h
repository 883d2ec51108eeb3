#pragma once

#include <span>
#include <string>

#include "io/files/byte_source.h"

namespace sluice::io {

// An open file that any number of threads may read at once.
class RandomAccessFile {
 public:
  // It reads `remote` instead, if that is set.
  explicit RandomAccessFile(const std::string& path, const ByteSource* remote = nullptr);
  RandomAccessFile(const RandomAccessFile&) = delete;
  RandomAccessFile& operator=(const RandomAccessFile&) = delete;
  ~RandomAccessFile();

  [[nodiscard]] u64 size() const;
  // Throws unless it can fill `out`.
  void read(u64 offset, std::span<char> out) const;

 private:
  const ByteSource* remote_;
  int descriptor_;
};

}  // namespace sluice::io
