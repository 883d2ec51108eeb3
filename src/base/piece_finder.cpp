#include "base/piece_finder.h"

#include <algorithm>

namespace sluice {

PieceFinder::PieceFinder(std::span<const u64> edges) {
  for (const u64 edge : edges.subspan(1)) lasts_.push_back(edge - 1);
  if (!lasts_.empty()) low_ = lasts_.front();
  const u64 span = edges.back() - low_;
  const int cell_bits = std::min(bits_in(edges.size()) + 2, 16);
  shift_ = std::max(bits_in(span) - cell_bits, 0);
  first_pieces_.resize(static_cast<size_t>(span >> shift_) + 1);
  size_t piece = 0;
  size_t most = 0;
  for (size_t cell = 0; cell < first_pieces_.size(); ++cell) {
    first_pieces_[cell] = static_cast<u16>(piece);
    const auto is_before = [&](u64 number) { return (number - low_) >> shift_ <= cell; };
    while (piece < lasts_.size() && is_before(lasts_[piece])) ++piece;
    most = std::max(most, piece - first_pieces_[cell]);
  }
  reach_ = std::bit_ceil(static_cast<u32>(most) + 1);
  lasts_.resize(lasts_.size() + reach_, ~u64{0});
}

// Every search takes the same steps, so each step runs over all the numbers without a branch.
template <typename Number>
void PieceFinder::find_each(std::span<const Number> numbers, u32* pieces) const {
  std::ranges::transform(numbers, pieces,
                         [cells = first_pieces_.data(), last = u64{first_pieces_.size() - 1},
                          low = low_, shift = shift_](u64 number) {
                           return cells[std::min((std::max(number, low) - low) >> shift, last)];
                         });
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
