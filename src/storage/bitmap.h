#pragma once

#include "base/workers.h"
#include "storage/codes.h"
#include "text/corpus.h"

namespace sluice {

// A set of codes, which threads fill together. It can then number its members in their order.
class Bitmap {
 public:
  Bitmap() = default;
  // For codes below `size`, which is under 2^32.
  static Task<Bitmap> empty(u64 size, Workers& workers);
  static Task<Bitmap> of(const Codes& codes, u64 size, Workers& workers);

  // A member that is already there is only read, so a hot one costs no more than any other.
  void add(std::span<const u64> codes);

  // These three come after the last `add`, and each counts.
  Task<Done> count_members(Workers& workers);
  Task<Done> rank_members(Workers& workers);
  Task<Buffer<u32>> members(Workers& workers);

  [[nodiscard]] u32 count() const { return set_->count; }
  [[nodiscard]] const std::shared_ptr<text::DocumentSet>& set() const { return set_; }

  // How many members are less than this one.
  [[nodiscard]] u32 rank(u64 member) const {
    const auto word = static_cast<size_t>(member / 32);
    return before_[word] + ones_in(set_->words[word] & ((u32{1} << (member % 32)) - 1));
  }
  // The rank of each code, and all ones for one that is no member.
  void find(std::span<const u64> codes, u32* ranks) const;

 private:
  // The build targets processors without an instruction for this, where the library's is a call.
  static u32 ones_in(u32 word) {
    word -= (word >> 1) & 0x55555555;
    word = (word & 0x33333333) + ((word >> 2) & 0x33333333);
    return (((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
  }
  Task<Buffer<u32>> count_stretches(Workers& workers);

  std::shared_ptr<text::DocumentSet> set_;
  Buffer<u32> before_;  // Each word.
};

}  // namespace sluice
