#pragma once

#include "types/type.h"

namespace sluice::io {

// Renames repeats as DuckDB does, ignoring case: a, A, a become a, A_1, a_2.
void make_names_distinct(Schema& schema);

}  // namespace sluice::io
