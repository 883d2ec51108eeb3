#include "io/files/byte_source.h"

#include <algorithm>

namespace sluice::io {

// A gap is fetched too if it costs no more than a request's headers, or a tenth of what follows it.
std::vector<ByteRange> coalesced(std::vector<ByteRange> ranges, u64 file_size) {
  constexpr u64 kFreeGap = u64{1} << 10;
  constexpr u64 kLongestGap = u64{1} << 20;
  for (ByteRange& range : ranges) range.end = std::min(range.end, file_size);
  std::erase_if(ranges, [](const ByteRange& range) { return range.begin >= range.end; });
  std::ranges::sort(ranges, {}, &ByteRange::begin);
  std::vector<ByteRange> merged;
  for (const ByteRange& range : ranges) {
    const u64 gap = std::clamp(range.size() / 10, kFreeGap, kLongestGap);
    if (merged.empty() || range.begin > merged.back().end + gap) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  return merged;
}

}  // namespace sluice::io
