// The formats of `strftime` and `strptime`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/date_part.h"
#include "types/text_cursor.h"

namespace sluice {

class TimeFormat {
 public:
  enum class Use : u8 { Write, Read };

  // Throws for a specifier that is unknown, or not for this use.
  TimeFormat(std::string_view format, Use use);

  // What it writes is the same throughout one of these.
  [[nodiscard]] DatePart finest_unit() const;
  [[nodiscard]] bool has_offset() const;
  // Nothing unless it has both the day and the month as numbers.
  [[nodiscard]] std::optional<bool> is_day_first() const;

  // Times are microseconds since 1970, in UTC if they have a zone.
  void write(std::string& out, i64 time, bool has_zone) const;
  [[nodiscard]] std::optional<i64> read(std::string_view text) const;

 private:
  struct Piece {
    char letter = 0;
    bool is_specifier = false;
    bool is_padded = true;
    bool in_capitals = false;
  };

  void add(std::string_view format, Use use);

  std::vector<Piece> pieces_;
};

// Of a year's last two digits, as POSIX has it.
[[nodiscard]] constexpr int year_in_century(int year) { return year + (year < 69 ? 2000 : 1900); }

// In English, whole or as three letters. January is 1, and other text 0.
[[nodiscard]] int read_month_name(TextCursor& text);

}  // namespace sluice
