#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "sluice/arrow_abi.h"

namespace sluice::python {

// The simplest Parquet, for want of PyArrow: flat columns, without dictionaries or statistics. It
// leaves a stream that has failed for the caller to report.
void write_plain_parquet(ArrowArrayStream& rows, std::span<const std::string> names,
                         std::ostream& out);

}  // namespace sluice::python
