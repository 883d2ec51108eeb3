#include "io/csv/survey.h"

#include <fmt/format.h>

#include "io/csv/row_blocks.h"
#include "io/textual/short_numbers.h"

namespace sluice::io::csv {
namespace {

using textual::Fault;
using textual::next_line;

struct Findings {
  textual::Chunk chunk;
  std::vector<Kinds> kinds;
  std::optional<size_t> first_bare_row;
  std::optional<Fault> fault;
};

Fault scan_fault(Scan scan, size_t offset) {
  if (scan == Scan::TooWide) return textual::too_many_columns(offset);
  if (scan == Scan::UnclosedQuote) {
    return {offset,
            "a quote is never closed; if quotes are ordinary text, use read_csv with quote=''"};
  }
  return {offset,
          "text follows a closing quote; use read_csv with quote='' if quotes are ordinary text, "
          "or with escape='\\' if a backslash escapes them"};
}

std::string advice_on_ragged(const Document& document, size_t width, size_t offset) {
  constexpr size_t kFooterBytes = 400;
  if (document.text[offset] == '#') return "if it is a comment, use read_csv with comment = '#'";
  const char delimiter = document.dialect.delimiter;
  const bool is_near_end = width < document.width && document.text.size() - offset < kFooterBytes;
  return fmt::format(
      "if '{}' is not the delimiter or the table starts lower, use read_csv with delim or skip{}",
      delimiter == '\t' ? "\\t" : std::string(1, delimiter),
      is_near_end ? ", and if notes follow the table, with skip_footer" : "");
}

Fault ragged_fault(const Document& document, size_t width, size_t offset) {
  return {offset, fmt::format("expected {} field{}, as in the first row, but found {}; {}",
                              document.width, document.width == 1 ? "" : "s", width,
                              advice_on_ragged(document, width, offset))};
}

std::optional<Fault> find_oversized(const Document& document, std::span<const Cell> cells) {
  for (const Cell& cell : cells) {
    if (cell.text.size() > textual::kMostFieldBytes)
      return textual::oversized_field(document.offset_of(cell));
  }
  return std::nullopt;
}

Kinds kinds_in(const Document& document, const RowBlocks& block, size_t column) {
  const textual::Spelling& spelling = document.options.spelling;
  const bool is_usual = !spelling.has_format() && spelling.has_thousands != false;
  Kinds kinds = 0;
  for (size_t row = 0; row < block.rows(); ++row) {
    const Cell& cell = block.cell(row, column);
    if (document.is_null(cell)) continue;
    const Kinds number = is_usual ? textual::short_number_kind(cell.text, document.text) : 0;
    kinds |= number != 0 ? number : spelling.kind_of(textual::trim(cell.text));
    if (number == 0 && spelling.is_text(kinds)) break;
  }
  return kinds;
}

void survey_block(const Document& document, const RowBlocks& block, Findings& found) {
  for (size_t column = 0; column < document.width; ++column) {
    if (!document.options.spelling.is_text(found.kinds[column]))
      found.kinds[column] |= kinds_in(document, block, column);
  }
  const bool is_long = block.position() - found.chunk.end > textual::kMostFieldBytes;
  for (size_t row = 0; row < block.rows(); ++row) {
    if (is_bare(block.row(row)) && !found.first_bare_row)
      found.first_bare_row = document.offset_of(block.cell(row, 0));
    if (is_long && !found.fault) found.fault = find_oversized(document, block.row(row));
  }
  found.chunk.rows += block.rows();
  found.chunk.end = block.position();
}

// Surveys the rows that begin in [begin, limit).
Findings survey_chunk(const Document& document, size_t begin, size_t limit) {
  Findings found{.chunk = {begin, begin}, .kinds = std::vector<Kinds>(document.width)};
  RowBlocks block(document, begin, limit);
  while (block.next()) survey_block(document, block, found);
  found.chunk.end = block.position();
  if (!found.fault)
    found.fault = textual::find_invalid_byte(document.text, begin, found.chunk.end, "read_csv");
  if (const auto& stop = block.stop(); stop && !found.fault) {
    found.fault = stop->scan == Scan::Row ? ragged_fault(document, stop->width, stop->offset)
                                          : scan_fault(stop->scan, stop->offset);
  }
  return found;
}

bool looks_like_rows(const Document& document, size_t begin) {
  constexpr size_t kWindow = size_t{1} << 16;
  constexpr int kRows = 4;
  const std::string_view window = document.text.substr(begin, kWindow);
  Scanner scanner(window, 0, document.dialect);
  std::vector<Cell> cells;
  for (int row = 0; row < kRows; ++row) {
    const Scan scan = scanner.next(cells);
    if (scan == Scan::TextAfterQuote) return false;
    if (scan != Scan::Row || scanner.position() == window.size()) return row > 0;
    if (cells.size() != document.width && !is_blank(cells)) return false;
  }
  return true;
}

size_t guess_row_start(const Document& document, size_t from, size_t limit) {
  constexpr int kAttempts = 64;
  const std::string_view text = document.text.substr(0, limit);
  const size_t first = next_line(text, from - 1);
  size_t candidate = first;
  for (int attempt = 0; attempt < kAttempts && candidate < limit; ++attempt) {
    if (looks_like_rows(document, candidate)) return candidate;
    candidate = next_line(text, candidate);
  }
  return first;
}

}  // namespace

size_t read_first_row(const Document& document, std::vector<Cell>& cells) {
  Scanner scanner(document.text, document.begin, document.dialect);
  const Scan scan = scanner.next(cells);
  std::optional<Fault> fault =
      textual::find_invalid_byte(document.text, document.begin, scanner.position(), "read_csv");
  if (!fault && scan != Scan::Row) fault = scan_fault(scan, scanner.position());
  if (!fault) fault = find_oversized(document, cells);
  if (fault) textual::raise(document.text, *fault);
  return scanner.position();
}

Survey survey_rows(const Document& document, size_t begin, const textual::Crew& crew) {
  Survey survey{.kinds = std::vector<Kinds>(document.width)};
  survey.chunks = textual::survey_chunks(
      document.text, begin, crew,
      [&](size_t from, size_t limit) { return guess_row_start(document, from, limit); },
      [&](size_t start, size_t limit) { return survey_chunk(document, start, limit); },
      [&](const Findings& found) {
        for (size_t column = 0; column < document.width; ++column)
          survey.kinds[column] |= found.kinds[column];
        if (!survey.first_bare_row) survey.first_bare_row = found.first_bare_row;
      });
  return survey;
}

}  // namespace sluice::io::csv
