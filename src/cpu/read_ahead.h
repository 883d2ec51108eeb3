// A thread would wait for a batch's wide columns, and then leave memory idle while it computes. So
// it asks for the next batch's a little at a time, between the steps of its work.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace sluice::cpu {

class ReadAhead {
 public:
  // Callers take a step after about this many rows.
  static constexpr size_t kStepRows = 64;

  void clear() { count_ = done_ = 0; }
  // Each column has the same number of bytes.
  void add(std::span<const std::byte> codes) {
    if (count_ == columns_.size()) return;
    columns_[count_++] = codes.data();
    bytes_ = codes.size();
  }

  void step() {
    constexpr size_t kLine = 64;
    constexpr size_t kStepBytes = 8 * kStepRows;
    if (done_ + kStepBytes > bytes_) return;
    for (const std::byte* const codes : std::span(columns_).first(count_)) {
      for (size_t line = 0; line < kStepBytes; line += kLine)
        __builtin_prefetch(codes + done_ + line, 0, 2);
    }
    done_ += kStepBytes;
  }

 private:
  std::array<const std::byte*, 4> columns_{};
  size_t count_ = 0;
  size_t bytes_ = 0;
  size_t done_ = 0;
};

}  // namespace sluice::cpu
