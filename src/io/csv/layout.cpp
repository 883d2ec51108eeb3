#include "io/csv/layout.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/word_list.h"
#include "io/csv/dialect.h"
#include "io/csv/survey.h"
#include "table/catalog.h"

namespace sluice::io::csv {
namespace {

using textual::next_line;

constexpr size_t kMostTitleLines = 40;

size_t past_blank_lines(std::string_view text, size_t at, std::optional<char> comment) {
  while (at < text.size()) {
    const size_t first = std::min(text.find_first_not_of(' ', at), text.size() - 1);
    if (text[at] != comment && text[first] != '\n' && text[first] != '\r') break;
    at = next_line(text, at);
  }
  return at;
}

// Of the last line that is not blank, which is no earlier than the first row.
size_t start_of_last_line(const Document& document) {
  const size_t last = document.text.find_last_not_of(" \r\n");
  const size_t start = document.text.find_last_of("\r\n", last) + 1;
  return last == std::string_view::npos ? document.begin : std::max(start, document.begin);
}

std::vector<Cell> cells_of_line(const Document& document, size_t start) {
  std::vector<Cell> cells;
  const std::string_view line = document.text.substr(0, next_line(document.text, start));
  if (Scanner(line, start, document.dialect).next(cells) != Scan::Row)
    return {{line.substr(start)}};
  return cells;
}

// A title, a note or a comment has at most its first cell filled.
bool holds_only_titles(const Document& table, size_t from, size_t width) {
  for (size_t at = from; at < table.begin; at = next_line(table.text, at)) {
    const std::vector<Cell> cells = cells_of_line(table, at);
    const bool is_remark = table.text.substr(at).starts_with("# ") && cells.size() != width;
    if (!is_remark && !is_bare(std::span(cells).subspan(1))) return false;
  }
  return true;
}

[[noreturn]] void raise_lower_header(const Document& document, size_t offset) {
  textual::raise(document.text,
                 {offset, fmt::format("this looks like a header or a row of units, but it is not "
                                      "the first row; use read_csv with skip = {} to start the "
                                      "table here, or skip = {} to read it as it stands",
                                      textual::line_of(document.text, offset) - 1,
                                      textual::line_of(document.text, document.begin) - 1)});
}

// For lines above the table that are not as wide as it is.
void pass_uneven_lines(Document& document, std::optional<char> delimiter) {
  Document lower = document;
  for (size_t line = 0; line < kMostTitleLines; ++line) {
    lower.begin = past_blank_lines(lower.text, next_line(lower.text, lower.begin), std::nullopt);
    if (lower.begin == lower.text.size()) return;
    lower.dialect = detect_dialect(lower.text.substr(lower.begin), lower.options, delimiter);
    const Sample sample(lower);
    if (sample.rows().size() < 2 || sample.rows()[0].cells.size() < 2 || !sample.is_even() ||
        sample.count_labels(0) == 0) {
      continue;
    }
    if (!holds_only_titles(lower, document.begin, sample.rows()[0].cells.size()))
      raise_lower_header(document, lower.begin);
    document.begin = lower.begin;
    document.dialect = lower.dialect;
    return;
  }
}

bool lacks_first_cell(const Sample::Row& row) { return row.cells[0].text.empty(); }

// A row of units has none for the first column, which names the rows.
bool is_shaped_like_units(const Sample::Row& row) {
  return row.cells.size() > 2 && lacks_first_cell(row);
}

// Plain numbers have a dash for their unit. No other row lacks its first cell.
bool has_dashes_for_units(std::span<const Sample::Row> rows) {
  const auto is_dash_or_empty = [](const Cell& cell) {
    return cell.text.empty() || cell.text == "-";
  };
  return rows.size() > 3 && is_shaped_like_units(rows[1]) && rows[1].filled() != 0 &&
         std::ranges::all_of(rows[1].cells, is_dash_or_empty) &&
         std::ranges::none_of(rows.subspan(2), lacks_first_cell);
}

// A spreadsheet pads its title to the table's width.
void pass_padded_lines(Document& document, const Sample& sample) {
  const std::span<const Sample::Row> rows = sample.rows();
  if (has_dashes_for_units(rows)) raise_lower_header(document, rows[1].offset);
  for (size_t row = 1; row < std::min(rows.size(), kMostTitleLines); ++row) {
    const size_t labels = sample.count_labels(row);
    if (labels == 0 || rows[row].cells.size() < 2) continue;
    Document lower = document;
    lower.begin = rows[row].offset;
    if (rows[row].filled() > 1 &&
        holds_only_titles(lower, document.begin, rows[row].cells.size())) {
      document.begin = lower.begin;
      return;
    }
    // One word among numbers is a value like any other, which makes its column text.
    const bool has_most_below = rows.size() - row > std::max<size_t>(row + 1, 2);
    const bool is_of_units = row == 1 && is_shaped_like_units(rows[row]);
    if (has_most_below && (labels > 1 || is_of_units)) raise_lower_header(document, lower.begin);
    return;
  }
}

void pass_titles(Document& document, std::optional<char> delimiter) {
  const Sample sample(document);
  if (!sample.is_even() || sample.rows().empty()) return pass_uneven_lines(document, delimiter);
  if (!document.options.header) pass_padded_lines(document, sample);
}

// One such row alone may as well be a row of NULLs that was sorted last. Returns whether any went.
bool drop_padding(Document& document) {
  Document shorter = document;
  size_t dropped = 0;
  for (size_t last = 0; (last = start_of_last_line(shorter)) != shorter.begin; ++dropped) {
    if (!is_bare(cells_of_line(shorter, last))) break;
    shorter.text = shorter.text.substr(0, last);
  }
  if (dropped > 1) document.text = shorter.text;
  return dropped > 1;
}

bool says_total(const Cell& cell) {
  constexpr size_t kLongest = 16;
  std::string words = fold_name(textual::trim(cell.text).substr(0, kLongest));
  if (words.starts_with("grand ")) words.erase(0, words.find(' ') + 1);
  return WordList{"total totals summe gesamt totale totaal"}.contains(
      std::string_view(words).substr(0, words.find_first_of(" :")));
}

// Of the table's last row, which starts at `last`. Totals would double every sum.
bool are_totals(std::span<const Cell> cells, size_t last, const Document& document,
                const Sample& sample) {
  const auto label = std::ranges::find_if(cells, says_total);
  if (label == cells.end() || cells.size() != document.width || sample.rows().size() < 3)
    return false;
  Kinds others = 0;
  for (const Cell& cell : cells) others |= &cell == &*label ? 0 : document.kind_of(cell);
  // Then it is a category like any other.
  const auto column = static_cast<size_t>(label - cells.begin());
  const auto has_label_too = [column](const std::vector<Cell>& row) {
    return column < row.size() && says_total(row[column]);
  };
  for (const Sample::Row& row : sample.rows().subspan(1)) {
    if (row.offset != last && has_label_too(row.cells)) return false;
  }
  Document before = document;
  before.text = document.text.substr(0, last);
  return is_typed(others) && !has_label_too(cells_of_line(before, start_of_last_line(before)));
}

// Notes may follow them.
void refuse_totals(Document document, const Sample& sample) {
  constexpr size_t kMostLines = 5;
  for (size_t lines = 1; lines <= kMostLines; ++lines) {
    const size_t last = start_of_last_line(document);
    if (last == document.begin) return;
    const std::vector<Cell> cells = cells_of_line(document, last);
    if (are_totals(cells, last, document, sample)) {
      textual::raise(document.text,
                     {last, fmt::format("this looks like a row of totals; use read_csv with "
                                        "skip_footer = {} to leave it out, or skip_footer = 0 to "
                                        "read it as data",
                                        lines)});
    }
    if (!is_bare(std::span(cells).subspan(1))) return;
    document.text = document.text.substr(0, last);
  }
}

// Excel takes the delimiter from a first line such as `sep=;`.
std::optional<char> take_separator_line(std::string_view text, size_t& at) {
  constexpr std::string_view kStart = "sep=";
  const std::string_view line = text.substr(at, next_line(text, at) - at);
  if (!line.starts_with(kStart) || line.find_first_of("\r\n") != kStart.size() + 1)
    return std::nullopt;
  at += line.size();
  return line[kStart.size()];
}

}  // namespace

bool doubts_bare_rows(const Document& document, const Sample& sample) {
  return !document.options.skip_empty_rows && document.width > 2 && sample.has_key();
}

FoundTable find_table(std::string_view text, const Options& options) {
  size_t begin = textual::past_byte_order_mark(text);
  std::optional<char> delimiter =
      options.skip > 0U ? std::nullopt : take_separator_line(text, begin);
  if (options.delimiter || delimiter == options.quote) delimiter = options.delimiter;
  for (u64 line = 0; line < options.skip && begin < text.size(); ++line)
    begin = next_line(text, begin);
  Document document{options, text, {}, past_blank_lines(text, begin, options.comment)};
  for (u64 line = 0; line < options.skip_footer && document.begin < document.text.size(); ++line)
    document.text = text.substr(0, start_of_last_line(document));
  if (document.begin == document.text.size())
    fail(ErrorKind::File, "it has no rows, not even a header");

  document.dialect = detect_dialect(document.text.substr(document.begin), options, delimiter);
  if (!options.skip && options.header != false) pass_titles(document, delimiter);
  std::vector<Cell> first_row;
  const size_t first_row_end = read_first_row(document, first_row);
  document.width = first_row.size();
  Sample sample(document);
  if (!options.skip_footer) refuse_totals(document, sample);
  if (doubts_bare_rows(document, sample) && drop_padding(document)) sample = Sample(document);
  return {document, std::move(first_row), first_row_end, std::move(sample)};
}

}  // namespace sluice::io::csv
