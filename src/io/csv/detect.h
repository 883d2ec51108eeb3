#pragma once

#include <span>

#include "io/csv/options.h"
#include "io/csv/scanner.h"
#include "io/csv/spelling.h"

namespace sluice::io::csv {

// Where the first row begins: after a byte order mark, the skipped lines and any blank ones.
// Throws on text that is compressed or in UTF-16.
[[nodiscard]] size_t find_first_row(std::string_view text, const Options& options);

// `rows` begins with the first row.
[[nodiscard]] Dialect detect_dialect(std::string_view rows, const Options& options);

// Whether a first row of these kinds names the columns, given the kinds in the rows below it.
// Throws if it looks like a title.
[[nodiscard]] bool is_header(std::span<const Kinds> first, std::span<const Kinds> below);

}  // namespace sluice::io::csv
