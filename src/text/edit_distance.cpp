// Myers's bit-parallel algorithm (1999), in blocks of 64 rows.
#include "text/edit_distance.h"

#include <algorithm>

namespace sluice::text {

EditDistance::EditDistance(std::string_view target)
    : size_(target.size()), column_(ceil_div<size_t>(size_, 64)) {
  places_.resize(256 * column_.size());
  for (size_t at = 0; at < size_; ++at)
    places_[(static_cast<u8>(target[at]) * column_.size()) + (at / 64)] |= u64{1} << (at % 64);
}

size_t EditDistance::to(std::string_view text) {
  if (size_ == 0) return text.size();
  std::ranges::fill(column_, Steps{~u64{0}, 0});
  size_t distance = size_;
  for (const char byte : text) {
    const u64* places = &places_[static_cast<u8>(byte) * column_.size()];
    // The same as `Steps`, against the cell to the left. The top row only rises.
    Steps across{u64{1} << 63, 0};
    for (Steps& steps : column_) {
      const u64 rise_above = across.up >> 63;
      const u64 fall_above = across.down >> 63;
      const u64 free = *places++ | fall_above;
      const u64 level = (((free & steps.up) + steps.up) ^ steps.up) | free | steps.down;
      across = {steps.down | ~(level | steps.up), steps.up & level};
      const u64 rises = (across.up << 1) | rise_above;
      steps = {(across.down << 1) | fall_above | ~(level | rises), rises & level};
    }
    const size_t last_row = (size_ - 1) % 64;
    distance += static_cast<size_t>((across.up >> last_row) & 1);
    distance -= static_cast<size_t>((across.down >> last_row) & 1);
  }
  return distance;
}

bool EditDistance::is_within(u64 most, std::string_view text) {
  const auto [shorter, longer] = std::minmax({size_, text.size()});
  return longer - shorter <= most && (longer <= most || to(text) <= most);
}

}  // namespace sluice::text
