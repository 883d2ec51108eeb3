#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/integers.h"

namespace sluice::io::csv {

// The arguments of `read_csv`. What is absent is detected.
struct Options {
  std::optional<char> delimiter;
  std::optional<bool> header;
  std::optional<char> quote = '"';  // Absent where quotes are ordinary text.
  std::optional<char> escape;       // Absent where a quote is escaped by doubling it.
  std::string null_text;
  u64 skip = 0;  // Lines before the first row.
  bool all_varchar = false;
};

[[nodiscard]] Options parse_options(const std::map<std::string, std::string>& arguments);

}  // namespace sluice::io::csv
