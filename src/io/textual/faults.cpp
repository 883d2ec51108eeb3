#include "io/textual/faults.h"

#include <fmt/format.h>

#include "base/error.h"
#include "text/utf8.h"
#include "types/type.h"

namespace sluice::io::textual {

void raise(const Source& source, const Fault& fault) {
  fail(ErrorKind::File, "line {}: {}", source.line_of(fault.offset), fault.message);
}

void fail_changed() { fail(ErrorKind::File, "it changed while it was being read"); }

std::optional<Fault> find_invalid_byte(std::string_view text, size_t begin, size_t end,
                                       std::string_view function, bool allows_nul) {
  text = text.substr(0, end);
  if (const size_t nul = allows_nul ? end : text.find('\0', begin); nul < end) {
    return Fault{nul, fmt::format("there is a NUL byte; if the text is UTF-16, use {} with "
                                  "encoding = '{}', and else ignore_errors = true to leave out "
                                  "such rows",
                                  function, nul % 2 == 0 ? "utf-16be" : "utf-16")};
  }
  const std::optional<size_t> invalid = text::find_invalid_utf8(text.substr(begin));
  if (!invalid) return std::nullopt;
  return Fault{begin + *invalid,
               fmt::format("byte 0x{:02X} is not valid UTF-8; use {} with the text's encoding, "
                           "such as encoding = 'windows-1252' for Western Europe",
                           static_cast<u8>(text[begin + *invalid]), function)};
}

Fault oversized_field(size_t offset) {
  return {offset, fmt::format("a field is longer than the limit of {} MiB", kMostFieldBytes >> 20)};
}

Fault too_many_columns(size_t offset) { return {offset, explain_column_limit()}; }

}  // namespace sluice::io::textual
