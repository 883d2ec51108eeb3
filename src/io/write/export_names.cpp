#include "io/write/export_names.h"

#include <fmt/format.h>

#include "types/text_cursor.h"

namespace sluice::io {

std::string export_file_name(const std::string& table, unsigned mark, size_t number) {
  constexpr size_t kLongestName = 60;
  std::string name;
  for (const char letter : table.substr(0, kLongestName)) {
    const char lower = to_lower(letter);
    name += (lower >= 'a' && lower <= 'z') || is_digit(lower) ? lower : '_';
  }
  return fmt::format("{}_{:08x}_{}.parquet", name, mark, number);
}

}  // namespace sluice::io
