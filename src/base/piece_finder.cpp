#include "base/piece_finder.h"

#include <algorithm>

namespace sluice {
namespace {

// A float's sign and exponent.
constexpr int kRegionBits = 12;
// With more steps than this takes, finding a region first is quicker.
constexpr u32 kShortReach = 4;

}  // namespace

PieceFinder::PieceFinder(std::span<const u64> edges) {
  for (const u64 edge : edges.subspan(1)) lasts_.push_back(edge - 1);
  if (!lasts_.empty()) low_ = lasts_.front();
  span_ = edges.back() - low_;
  shift_ = std::max(bits_in(span_) - std::min(bits_in(edges.size()) + 2, 16), 0);
  size_t piece = 0;
  add_cells(0, static_cast<size_t>(span_ >> shift_) + 1, shift_, piece);
  if (reach_ > kShortReach) divide_by_regions();
  lasts_.resize(lasts_.size() + reach_, ~u64{0});
}

void PieceFinder::add_cells(u64 start, size_t count, int shift, size_t& piece) {
  for (size_t cell = 0; cell < count; ++cell) {
    const size_t first = piece;
    first_pieces_.push_back(static_cast<u16>(first));
    while (piece < lasts_.size() && (lasts_[piece] - low_ - start) >> shift <= cell) ++piece;
    reach_ = std::max(reach_, std::bit_ceil(static_cast<u32>(piece - first) + 1));
  }
}

void PieceFinder::divide_by_regions() {
  first_pieces_.clear();
  reach_ = 1;
  shift_ = std::max(bits_in(span_) - kRegionBits, 0);
  regions_.resize(static_cast<size_t>(span_ >> shift_) + 1);
  for (size_t region = 0, piece = 0; region < regions_.size(); ++region) {
    size_t end = piece;
    while (end < lasts_.size() && (lasts_[end] - low_) >> shift_ <= region) ++end;
    const int bits = std::min(bits_in(2 * (end - piece)), shift_);
    regions_[region] = {static_cast<u32>(first_pieces_.size()), static_cast<u32>(shift_ - bits)};
    add_cells(u64{region} << shift_, size_t{1} << bits, shift_ - bits, piece);
  }
}

// Every search takes the same steps, so each step runs over all the numbers without a branch.
template <typename Number>
void PieceFinder::find_each(std::span<const Number> numbers, u32* pieces) const {
  const auto start_at = [&](auto cell_of) {
    std::ranges::transform(numbers, pieces,
                           [=, cells = first_pieces_.data(), low = low_, span = span_](u64 number) {
                             return cells[cell_of(std::min(std::max(number, low) - low, span))];
                           });
  };
  if (regions_.empty()) {
    start_at([shift = shift_](u64 offset) { return offset >> shift; });
  } else {
    start_at([regions = regions_.data(), shift = shift_](u64 offset) {
      const Region region = regions[offset >> shift];
      return region.first_cell + ((offset & ((u64{1} << shift) - 1)) >> region.shift);
    });
  }
  for (u32 step = reach_ / 2; step > 0; step /= 2) {
    const u64* const ahead = lasts_.data() + step - 1;
    for (size_t i = 0; i < numbers.size(); ++i)
      pieces[i] += step & -static_cast<u32>(ahead[pieces[i]] < numbers[i]);
  }
}

void PieceFinder::find(std::span<const u32> numbers, u32* pieces) const {
  find_each(numbers, pieces);
}

void PieceFinder::find(std::span<const u64> numbers, u32* pieces) const {
  find_each(numbers, pieces);
}

}  // namespace sluice
