// What people put below a table: totals, which would double every sum, and notes.
#pragma once

#include "io/csv/head.h"

namespace sluice::io::csv {

// Throws if the table ends in either, naming the `skip_footer` that leaves it out.
void refuse_footer(const textual::Source& source, const Head& head);

}  // namespace sluice::io::csv
