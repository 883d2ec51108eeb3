#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice::io::textual {

inline constexpr size_t kMostFieldBytes = size_t{128} << 20;

// A fault is a value, not an exception: text scanned from a guessed start is often malformed.
struct Fault {
  size_t offset;
  std::string message;
};

// The start of the line after the one that holds `at`, or the end of the text.
[[nodiscard]] size_t next_line(std::string_view text, size_t at);
// The first line is 1.
[[nodiscard]] u64 line_of(std::string_view text, size_t offset);
[[noreturn]] void raise(std::string_view text, const Fault& fault);

// `function` is the one that takes the option `encoding`.
[[nodiscard]] std::optional<Fault> find_invalid_byte(std::string_view text, size_t begin,
                                                     size_t end, std::string_view function);
[[nodiscard]] Fault oversized_field(size_t offset);
[[nodiscard]] Fault too_many_columns(size_t offset);

}  // namespace sluice::io::textual
