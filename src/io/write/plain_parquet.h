#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "io/arrow/codec.h"
#include "sluice/arrow_abi.h"

namespace sluice::io {

// The simplest Parquet, for want of the Arrow library: no dictionaries, no statistics, and no codec
// but Snappy. It leaves a stream that has failed for the caller to report.
void write_plain_parquet(ArrowArrayStream* rows, const std::vector<std::string>& names,
                         std::ostream& out, Codec codec);

}  // namespace sluice::io
