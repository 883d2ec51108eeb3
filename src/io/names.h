#pragma once

#include "types/type.h"

namespace sluice::io {

// Renames repeats as DuckDB does, ignoring case: a, A, a become a, A_1, a_2.
void make_names_distinct(Schema& schema);

// A struct of a file's fields, which are named as its columns are, unless none has a name.
[[nodiscard]] Type struct_of_fields(Schema fields);

}  // namespace sluice::io
