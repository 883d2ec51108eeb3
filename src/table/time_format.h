// The formats of `strftime` and `strptime`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/date_part.h"

namespace sluice {

class TimeFormat {
 public:
  enum class Use : u8 { Write, Read };

  // Throws for a specifier that is unknown, or not for this use.
  TimeFormat(std::string_view format, Use use);

  // What it writes is the same throughout one of these.
  [[nodiscard]] DatePart finest_unit() const;
  [[nodiscard]] bool has_offset() const;

  // Times are microseconds since 1970, in UTC if they have a zone.
  void write(std::string& out, i64 time, bool has_zone) const;
  [[nodiscard]] std::optional<i64> read(std::string_view text) const;

 private:
  struct Piece {
    char letter = 0;
    bool is_specifier = false;
    bool is_padded = true;
  };

  void add(std::string_view format, Use use);

  std::vector<Piece> pieces_;
};

}  // namespace sluice
