// Finds the table among what people put around it. Only lines that cannot be data are passed over
// unasked. What may be either is an error that names the option to settle it.
#pragma once

#include "io/csv/sample.h"

namespace sluice::io::csv {

struct FoundTable {
  Document document;
  std::vector<Cell> first_row;
  size_t first_row_end;
  Sample sample;
};

// The options must outlive the document.
[[nodiscard]] FoundTable find_table(std::string_view text, const Options& options);

// Whether a row of bare delimiters is more likely a spreadsheet's empty row than one of NULLs.
[[nodiscard]] bool doubts_bare_rows(const Document& document, const Sample& sample);

}  // namespace sluice::io::csv
