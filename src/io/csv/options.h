#pragma once

#include <optional>
#include <string>

#include "io/textual/options.h"

namespace sluice::io::csv {

// The arguments of `read_csv`. What is absent is detected.
struct Options : textual::Options {
  std::optional<char> delimiter;
  std::optional<bool> header;
  std::optional<char> quote = '"';  // Absent where quotes are ordinary text.
  std::optional<char> escape;       // Absent where a quote is escaped by doubling it.
  std::optional<char> comment;      // Starts a line that is no row.
  std::string null_text;
  std::optional<u64> skip;         // Lines before the first row.
  std::optional<u64> skip_footer;  // Lines after the last.
  std::optional<bool> skip_empty_rows;
  std::vector<std::string> names;  // For the first columns.
  bool pads_with_nulls = false;
  bool is_exact = false;  // No argument: the file has the form that `quoting.h` describes.
};

[[nodiscard]] Options parse_options(const textual::Arguments& arguments);

}  // namespace sluice::io::csv
