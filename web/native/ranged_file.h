#pragma once

#include "fetches.h"

namespace sluice::web {

// A Parquet file that the worker holds open under a number, and reads the parts of that a scan
// asks for. `outline` is as `parquet/outline.h` says.
[[nodiscard]] TablePtr make_ranged_file(u32 handle, Table& outline, Fetches& fetches,
                                        Workers& workers);

}  // namespace sluice::web
