#include "io/csv/header.h"

#include <fmt/format.h>

#include "io/textual/faults.h"

namespace sluice::io::csv {
namespace {

bool first_cells_recur(const Sample& sample) {
  const std::vector<Cell>& first = sample.rows()[0].cells;
  size_t repeats = 0;
  for (const Sample::Row& row : sample.rows().subspan(1)) {
    for (size_t column = 0; column < first.size(); ++column) {
      if (!first[column].text.empty() && row.cells[column].text == first[column].text) ++repeats;
    }
  }
  return repeats > 1;
}

// Files that were joined end to end.
void refuse_second_header(const Document& document) {
  const std::string_view text = document.text;
  const size_t end = text.find_first_of("\r\n", document.begin);
  if (end == std::string_view::npos) return;
  const std::string_view header = text.substr(document.begin, end + 1 - document.begin);
  for (size_t at = textual::next_line(text, end); at < text.size();
       at = textual::next_line(text, at)) {
    const std::string_view rest = text.substr(at);
    if (!rest.substr(textual::past_byte_order_mark(rest)).starts_with(header)) continue;
    textual::raise(text, {at,
                          "this repeats the header; read the files apart with a glob, or use "
                          "read_csv with header = true to read it as data"});
  }
}

[[noreturn]] void raise_doubt(const Document& document, std::string_view reason) {
  textual::raise(document.text,
                 {document.begin, fmt::format("the first row may be a header or not, since {}; use "
                                              "read_csv with header = false or true, or with skip",
                                              reason)});
}

bool is_header(const Document& document, const Sample& sample) {
  const std::span<const Sample::Row> rows = sample.rows();
  const auto [labels, values, blanks] = sample.heads(0);
  if (labels > values) return true;
  if (labels != 0) raise_doubt(document, "it has both names and values");
  if (values != 0) return false;
  // A data frame's index has no name.
  const size_t unnamed = rows[0].cells.size() - rows[0].filled();
  const size_t index = rows[0].cells[0].text.empty() ? 1 : 0;
  if (blanks > index) raise_doubt(document, "it has no name above the numbers or dates");
  const bool is_mostly_empty = unnamed > index && 2 * unnamed >= rows[0].cells.size();
  if (is_mostly_empty && rows.size() > 1 && rows[1].filled() == rows[1].cells.size())
    raise_doubt(document, "it is mostly empty, like a title");
  if (first_cells_recur(sample)) raise_doubt(document, "its values recur below");
  return true;
}

}  // namespace

bool has_header(const Document& document, const Sample& sample, std::span<const Kinds> below) {
  if (document.options.header) return *document.options.header;
  if (sample.rows().empty()) return true;
  // Another header would have put words in each column that has a word for its name.
  bool may_recur = below.size() > 1;
  for (size_t column = 0; column < below.size(); ++column)
    may_recur &= (sample.rows()[0].kinds[column] & textual::kWords & ~below[column]) == 0;
  const bool has_values =
      std::ranges::any_of(below, [](Kinds kinds) { return is_typed(kinds & ~textual::kWords); });
  const bool has_names =
      std::ranges::none_of(sample.rows()[0].kinds, is_typed) || sample.heads(0).values == 0;
  if (may_recur && has_values && has_names) refuse_second_header(document);
  return is_header(document, sample);
}

}  // namespace sluice::io::csv
