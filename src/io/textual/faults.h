#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/textual/source.h"

namespace sluice::io::textual {

inline constexpr size_t kMostFieldBytes = size_t{128} << 20;

// A fault is a value, not an exception: text scanned from a guessed start is often malformed.
struct Fault {
  size_t offset;
  std::string message;
};

[[noreturn]] void raise(const Source& source, const Fault& fault);
[[noreturn]] void fail_changed();

// A byte that is not UTF-8, or a NUL. `function` is the one that takes the option `encoding`.
[[nodiscard]] std::optional<Fault> find_invalid_byte(std::string_view text, size_t begin,
                                                     size_t end, std::string_view function,
                                                     bool allows_nul = false);
[[nodiscard]] Fault oversized_field(size_t offset);
[[nodiscard]] Fault too_many_columns(size_t offset);

}  // namespace sluice::io::textual
