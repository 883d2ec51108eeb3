#pragma once

#include "io/csv/sample.h"

namespace sluice::io::csv {

// Whether the first row names the columns, given the kinds in all rows below it. Throws if that
// is in doubt.
[[nodiscard]] bool has_header(const Document& document, const Sample& sample,
                              std::span<const Kinds> below);

}  // namespace sluice::io::csv
