#include "io/textual/faults.h"

#include <fmt/format.h>

#include "base/error.h"
#include "table/type.h"
#include "text/utf8.h"

namespace sluice::io::textual {

size_t next_line(std::string_view text, size_t at) {
  while (at < text.size() && text[at] != '\n' && text[at] != '\r') ++at;
  return at + (text.substr(at).starts_with("\r\n") ? 2 : (at < text.size() ? 1 : 0));
}

u64 line_of(std::string_view text, size_t offset) {
  u64 line = 1;
  for (size_t at = 0; at < offset; ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n"))) ++line;
  }
  return line;
}

void raise(std::string_view text, const Fault& fault) {
  fail(ErrorKind::File, "line {}: {}", line_of(text, fault.offset), fault.message);
}

std::optional<Fault> find_invalid_byte(std::string_view text, size_t begin, size_t end,
                                       std::string_view function) {
  const std::optional<size_t> invalid = text::find_invalid_utf8(text.substr(begin, end - begin));
  if (!invalid) return std::nullopt;
  return Fault{begin + *invalid,
               fmt::format("byte 0x{:02X} is not valid UTF-8; if the text is Western European, use "
                           "{} with encoding = 'windows-1252', and else save it as UTF-8",
                           static_cast<u8>(text[begin + *invalid]), function)};
}

Fault oversized_field(size_t offset) {
  return {offset, fmt::format("a field is longer than the limit of {} MiB", kMostFieldBytes >> 20)};
}

Fault too_many_columns(size_t offset) { return {offset, explain_column_limit()}; }

}  // namespace sluice::io::textual
