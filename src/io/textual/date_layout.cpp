#include "io/textual/date_layout.h"

namespace sluice::io::textual {

void DateLayout::merge(const DateLayout& other) {
  if (other.is_empty()) return;
  if (is_empty()) *this = other;
  is_lost_ |= other.is_lost_ || text_ != other.text_;
  with_ |= other.with_;
  without_ |= other.without_;
}

std::string DateLayout::format(DateOrder order) const {
  if (is_lost_ || (with_ & without_) != 0) return {};
  const bool swaps_month = order == DateOrder::Mdy && text().starts_with("%d") && text_[4] == 'm';
  const bool swaps_year = order == DateOrder::Ymd && text().find("%y") != std::string_view::npos;
  std::string format;
  for (size_t at = 0; at < size_; ++at) {
    format += text_[at];
    if (text_[at] != '%') continue;
    char letter = text_[++at];
    const bool is_bare = (letter == 'd' && has(Trait::BareDay)) ||
                         (letter == 'm' && has(Trait::BareMonth)) ||
                         (letter == 'H' && has(Trait::BareHour));
    if (is_bare) format += '-';
    if (letter == 'b' && has(Trait::CapitalMonth)) format += '^';
    if (swaps_month && (letter == 'd' || letter == 'm')) letter = letter == 'd' ? 'm' : 'd';
    if (swaps_year && (letter == 'd' || letter == 'y')) letter = letter == 'd' ? 'y' : 'd';
    if (letter == 'b' && has(Trait::WholeMonthName)) letter = 'B';
    if (letter == 'H' && text().find("%p") != std::string_view::npos) letter = 'I';
    format += letter == 'p' && has(Trait::SmallHalf) ? 'P' : letter;
  }
  return format;
}

bool DateLayout::has_dates_like(const DateLayout& other) const {
  constexpr size_t kDateBytes = std::string_view("%d/%m/%Y").size();
  constexpr unsigned kPaddings = 0b11;
  return text().substr(0, kDateBytes) == other.text().substr(0, kDateBytes) &&
         (((with_ & other.without_) | (without_ & other.with_)) & kPaddings) == 0;
}

}  // namespace sluice::io::textual
