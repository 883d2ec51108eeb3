#include "io/csv/quoting.h"

#include "io/csv/scanner.h"
#include "io/textual/encoding.h"
#include "io/textual/spelling.h"

namespace sluice::io::csv {

bool needs_quotes(std::string_view text) {
  return text.empty() || text.front() == ' ' || text.back() == ' ' ||
         text.find_first_of(",\"\r\n;\t|") != std::string_view::npos;
}

bool name_needs_quotes(std::string_view name) {
  return needs_quotes(name) || textual::Spelling().kind_of(name) != textual::kWords;
}

// Spreadsheets write the mark too, but end their lines with CRLF. Libraries end the last line.
bool is_exact_form(std::string_view head, std::string_view tail) {
  if (tail.ends_with('\n') && !tail.ends_with("\n\n")) return false;
  const size_t begin = textual::past_byte_order_mark(head);
  Scanner scanner(head, begin, {});
  std::vector<Cell> names;
  if (begin == 0 || scanner.next(names) != Scan::Row || !names[0].quoted) return false;
  const std::string_view line = head.substr(0, scanner.position());
  return !line.ends_with('\r') && !line.ends_with("\r\n") &&
         std::ranges::all_of(std::span(names).subspan(1), [](const Cell& name) {
           return name.quoted == name_needs_quotes(name.text);
         });
}

}  // namespace sluice::io::csv
