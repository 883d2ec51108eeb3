#include "io/csv/type_inference.h"

#include <fmt/format.h>

#include "io/csv/row_blocks.h"
#include "io/textual/encoding.h"
#include "io/textual/moments.h"
#include "io/textual/short_numbers.h"

namespace sluice::io::csv {
namespace {

using textual::Fault;
using textual::next_line;

struct Findings {
  textual::Chunk chunk;
  std::vector<textual::Evidence> columns;
  size_t bare_rows = 0;
  std::optional<size_t> second_header;  // From the chunk's start.
  std::optional<Fault> fault;
};

Fault scan_fault(Scan scan, size_t offset) {
  if (scan == Scan::TooWide) return textual::too_many_columns(offset);
  if (scan == Scan::UnclosedQuote) {
    return {offset,
            "a quote is never closed; if quotes are ordinary text, use read_csv with quote = ''"};
  }
  return {offset,
          "text follows a closing quote; use read_csv with quote = '' if quotes are ordinary text, "
          "or with escape = '\\' if a backslash escapes them"};
}

std::string_view advice_on_ragged(const Document& document, size_t width, size_t offset) {
  if (document.text[offset] == '#') return "if it is a comment, use read_csv with comment = '#'";
  if (width > document.width) {
    return "if a value holds the delimiter it needs quotes, and else use read_csv with "
           "ignore_errors = true to leave out such rows";
  }
  return "use read_csv with null_padding = true to fill such rows with NULLs, or ignore_errors = "
         "true to leave them out";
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

void inspect_column(const Document& document, const RowBlocks& block, size_t column,
                    textual::Evidence& evidence) {
  const textual::Spelling& spelling = document.options->spelling;
  const bool is_usual = !spelling.has_format() && spelling.has_thousands != false &&
                        !document.options->is_exact && document.options->null_text.empty();
  const std::string_view text = document.text;
  constexpr Kinds kUsualMoments = textual::kIsoDate | textual::kIsoSpace | textual::kIsoT;
  Kinds known = evidence.kinds;
  for (size_t row = 0; row < block.rows(); ++row) {
    const Cell& cell = block.cell(row, column);
    const Kinds number =
        is_usual && (known & kUsualMoments) == 0 ? textual::short_number_kind(cell.text, text) : 0;
    if (number != 0 && (number & ~known) == 0) continue;
    if (is_usual && (known & kUsualMoments) != 0) {
      const Kinds moment = textual::moment_kind(cell.text);
      if ((moment & kUsualMoments) != 0 && (moment & ~known) == 0) continue;
    }
    evidence.add(textual::trim(cell.text), document.kind_of(cell, &evidence.layout));
    known = evidence.kinds;
    if (spelling.is_text(known)) return;
  }
}

// Files that were concatenated. Each may have brought its byte order mark.
bool repeats_header(std::span<const Cell> row, std::span<const std::string> header) {
  const std::string_view first = row[0].text.substr(textual::past_byte_order_mark(row[0].text));
  return first == header[0] &&
         std::ranges::equal(row.subspan(1), header.subspan(1), {}, &Cell::text);
}

void inspect_block(const Document& document, const RowBlocks& block,
                   std::span<const std::string> header, Findings& found) {
  bool has_names = !header.empty();
  for (size_t column = 0; column < document.width; ++column) {
    textual::Evidence& evidence = found.columns[column];
    if (!document.options->spelling.is_text(evidence.kinds))
      inspect_column(document, block, column, evidence);
    // Another header would have left its names' kinds in their columns.
    has_names = has_names && ((evidence.kinds & textual::kWords) != 0 ||
                              document.kind_of({header[column]}) != textual::kWords);
  }
  const bool is_long = block.position() - found.chunk.end > textual::kMostFieldBytes;
  for (size_t row = 0; row < block.rows() && (has_names || is_long); ++row) {
    if (has_names && !found.second_header && repeats_header(block.row(row), header))
      found.second_header = document.offset_of(block.cell(row, 0)) - found.chunk.begin;
    if (is_long && !found.fault) found.fault = find_oversized(document, block.row(row));
  }
  found.chunk.rows += block.rows();
  found.chunk.end = block.position();
}

// Inspects the rows that begin in [begin, limit).
Findings inspect_excerpt(const Document& document, size_t begin, size_t limit,
                         std::span<const std::string> header) {
  Findings found{.chunk = {begin, begin},
                 .columns = std::vector<textual::Evidence>(document.width)};
  RowBlocks block(document, begin, limit);
  while (block.next()) inspect_block(document, block, header, found);
  found.chunk.end = block.position();
  found.chunk.reach = found.fault ? 0 : block.reach();
  found.chunk.faulty_rows = block.faulty_rows();
  found.bare_rows = block.bare_rows();
  const auto& stop = block.stop();
  if (!found.fault && !document.options->ignores_errors) {
    found.fault = textual::find_invalid_byte(document.text, begin, found.chunk.end, "read_csv",
                                             document.options->is_exact);
  }
  if (stop && !found.fault) {
    found.fault = stop->scan == Scan::Row ? ragged_fault(document, stop->width, stop->offset)
                                          : scan_fault(stop->scan, stop->offset);
  }
  return found;
}

bool looks_like_rows(const Document& document, size_t begin) {
  constexpr size_t kLookahead = size_t{1} << 16;
  constexpr int kRows = 4;
  const std::string_view ahead = document.text.substr(begin, kLookahead);
  Scanner scanner(ahead, 0, document.dialect);
  std::vector<Cell> cells;
  for (int row = 0; row < kRows; ++row) {
    const Scan scan = scanner.next(cells);
    if (scan == Scan::TextAfterQuote) return false;
    if (scan != Scan::Row || scanner.position() == ahead.size()) return row > 0;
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

std::optional<Fault> read_first_row(const Document& document, std::vector<Cell>& cells,
                                    size_t& end) {
  Scanner scanner(document.text, document.begin, document.dialect);
  const Scan scan = scanner.next(cells);
  end = scanner.position();
  std::optional<Fault> fault = textual::find_invalid_byte(document.text, document.begin, end,
                                                          "read_csv", document.options->is_exact);
  if (!fault && scan != Scan::Row) fault = scan_fault(scan, end);
  return fault ? fault : find_oversized(document, cells);
}

Inspection inspect_rows(const textual::Source& source, const Document& document, size_t begin,
                        std::span<const std::string> header, const textual::Crew& crew) {
  Inspection inspection{.columns = std::vector<textual::Evidence>(document.width)};
  inspection.chunks = textual::inspect_chunks(
      source, begin, crew,
      [&](std::string_view text, size_t from, size_t limit) {
        return guess_row_start(document.over(text), from, limit);
      },
      [&](std::string_view text, size_t start, size_t limit) {
        return inspect_excerpt(document.over(text), start, limit, header);
      },
      [&](const Findings& found) {
        for (size_t column = 0; column < document.width; ++column)
          inspection.columns[column].merge(found.columns[column]);
        inspection.bare_rows.push_back(found.bare_rows);
        if (found.second_header && !inspection.second_header)
          inspection.second_header = found.chunk.begin + *found.second_header;
      });
  return inspection;
}

}  // namespace sluice::io::csv
