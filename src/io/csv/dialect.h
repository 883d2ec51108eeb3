#pragma once

#include "io/csv/options.h"
#include "io/csv/scanner.h"

namespace sluice::io::csv {

// `rows` begins with the first row. A `delimiter` that is known already is kept.
[[nodiscard]] Dialect detect_dialect(std::string_view rows, const Options& options,
                                     std::optional<char> delimiter);

}  // namespace sluice::io::csv
