#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice::io::textual {

enum class DateOrder : u8 { Dmy, Mdy, Ymd };

// How dates and times were written, so that they can be written so again without being stored.
class DateLayout {
 public:
  // What only some values show: 12 does not tell whether 1 would be 01.
  enum class Trait : u8 { BareDay, BareMonth, BareHour, WholeMonthName, CapitalMonth, SmallHalf };

  // Part of a format of `strftime`. Numbers in an unknown order count as day, month and year.
  void append(std::string_view format) {
    if (format.size() > text_.size() - size_) return give_up();
    size_ += static_cast<u8>(format.copy(text_.data() + size_, format.size()));
  }
  void note(Trait trait, bool is_present) {
    (is_present ? with_ : without_) |= 1U << static_cast<int>(trait);
  }
  // No format writes it.
  void give_up() { is_lost_ = true; }

  void merge(const DateLayout& other);
  [[nodiscard]] bool is_empty() const { return size_ == 0; }
  // Empty if no one format writes every value.
  [[nodiscard]] std::string format(DateOrder order) const;
  [[nodiscard]] bool has_dates_like(const DateLayout& other) const;

 private:
  [[nodiscard]] std::string_view text() const { return {text_.data(), size_}; }
  [[nodiscard]] bool has(Trait trait) const { return (with_ >> static_cast<int>(trait) & 1) != 0; }

  std::array<char, 44> text_{};
  u8 size_ = 0;
  u8 with_ = 0;
  u8 without_ = 0;
  bool is_lost_ = false;
};

}  // namespace sluice::io::textual
