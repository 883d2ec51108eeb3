#include "io/csv/header.h"

#include "io/textual/faults.h"
#include "io/textual/numbers.h"

namespace sluice::io::csv {
namespace {

using textual::kWords;

bool has_words(Kinds kinds) { return (kinds & kWords) != 0; }

bool is_year(const Cell& cell) {
  i64 number = 0;
  return textual::read_integer(textual::trim(cell.text), '.', number) && number >= 1900 &&
         number < 2100;
}

// As in `country,2023,2024`, above values that are not years.
bool names_years(const Sample& sample) {
  if (sample.rows().size() < 2) return false;
  const Sample::Row& first = sample.rows()[0];
  size_t years = 0;
  for (size_t column = 0; column < first.cells.size(); ++column) {
    if (!is_typed(first.kinds[column])) continue;
    if (!is_year(first.cells[column]) || is_year(sample.rows()[1].cells[column])) return false;
    ++years;
  }
  return years > 1;
}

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

// Files that were joined end to end. Each header among the rows would make every column text.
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

}  // namespace

bool has_header(const Document& document, const Sample& sample, std::span<const Kinds> below) {
  if (document.options.header) return *document.options.header;
  if (sample.rows().empty()) return true;
  const std::span<const Kinds> first = sample.rows()[0].kinds;
  bool holds_a_value = false;
  for (size_t column = 0; column < first.size(); ++column) {
    if (has_words(first[column]) && is_typed(below[column])) return true;
    holds_a_value |= is_typed(first[column]) && !has_words(below[column]);
  }
  if (holds_a_value) return names_years(sample);

  const auto has_values_too = [](Kinds kinds) { return is_typed(kinds & ~kWords); };
  if (first.size() > 1 && std::ranges::any_of(below, has_values_too))
    refuse_second_header(document);
  const size_t unnamed = first.size() - sample.rows()[0].filled();
  if (unnamed > 1 && 2 * unnamed > first.size() && std::ranges::all_of(below, has_words)) {
    textual::raise(document.text,
                   {document.begin,
                    "the first row is mostly empty, like a title; use read_csv with skip to pass "
                    "over it, or with header to keep it"});
  }
  if (first_cells_recur(sample)) {
    textual::raise(document.text,
                   {document.begin,
                    "the first row may be a header, but its values recur below; use read_csv with "
                    "header = false or true"});
  }
  return true;
}

}  // namespace sluice::io::csv
