// Finds where the table starts, among what people put above it. A line is passed over unasked only
// if it cannot be data. One that may be either is an error that names the option to settle it.
#pragma once

#include "io/csv/sample.h"
#include "io/textual/source.h"

namespace sluice::io::csv {

struct Head {
  Document document;                // Without its text.
  size_t first_row = 0;             // Of data, in the source.
  std::vector<std::string> header;  // As written. Empty if there is none.
  std::vector<std::string> names;   // One for each column, and empty where it has none.
  Quoting quoting;
};

// The options must outlive the document. It adds to them what the exact form implies.
[[nodiscard]] Head read_head(const textual::Source& source, Options& options);

}  // namespace sluice::io::csv
