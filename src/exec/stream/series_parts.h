#pragma once

#include "storage/table.h"

namespace sluice::exec {

// A long series as a table that is read as files are, a part at a time. Any other stays as it is.
[[nodiscard]] TablePtr in_parts_if_series(TablePtr table);

}  // namespace sluice::exec
