// Values as text and back, spelled as DuckDB's casts spell them. CAST and CSV share these.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types/vector.h"

namespace sluice {

// Appends a Valid row as `CAST(value AS VARCHAR)` gives it.
void append_text(std::string& out, const Vector& values, size_t row);
// The same as a string, with "NULL" for a row that is not Valid.
[[nodiscard]] std::string to_text(const Vector& values, size_t row);

void append_json_string(std::string& out, std::string_view text);

// `CAST(text AS type)` for a Narrow or Wide type: booleans, integers, decimals, dates, timestamps.
[[nodiscard]] std::optional<i128> parse_integral(std::string_view text, Type type);
// `CAST(text AS type)` for FLOAT or DOUBLE.
[[nodiscard]] std::optional<double> parse_real(std::string_view text, Type type);

}  // namespace sluice
