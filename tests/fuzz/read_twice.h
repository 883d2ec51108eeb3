#pragma once

#include "io/csv/reader.h"

namespace sluice::io {

// Reads the bytes whole and in tiny chunks, and aborts unless both give the same values, or both
// an error. Returns the rows, or nothing if they were refused.
std::optional<size_t> read_twice(decltype(csv::open) open, std::string_view bytes,
                                 const textual::Arguments& arguments);

}  // namespace sluice::io
