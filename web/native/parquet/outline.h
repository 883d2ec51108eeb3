// What the core is told of a file before it reads any, as a table with two rows for each part:
//
//   the file's columns     the ends of the column's `io::Bounds`, or NULLs
//   as many BOOLEANs       whether it may hold NULL, and whether it may hold a value
//   one BIGINT             the part's rows, and its bytes
#pragma once

#include "io/files/file_set.h"

namespace sluice::web {

// Of the set's only file.
[[nodiscard]] TablePtr outline_of(const io::FileSet& set, Workers& workers);

}  // namespace sluice::web
