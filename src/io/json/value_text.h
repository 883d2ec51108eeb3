// Values as JSON.
#pragma once

#include "io/json/scanner.h"
#include "types/vector.h"

namespace sluice::io::json {

enum class Numbers : u8 {
  Exact,      // With every digit. NaN and the infinities are strings, which any parser reads.
  AsDoubles,  // As DuckDB's functions write them.
};

void append_value(std::string& out, const Vector& values, size_t row, Numbers numbers);

// Without white space, and with one spelling for each string and number.
void append_minified(std::string& out, const Token& value);

}  // namespace sluice::io::json
