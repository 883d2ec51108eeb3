// A line end may lie inside quotes, so a thread can only guess where its chunk's first row begins.
// The guess is right if the chunk before ended there. Otherwise the chunk is surveyed again.
#include "io/csv/survey.h"

#include <fmt/format.h>

#include "base/error.h"
#include "io/csv/row_blocks.h"
#include "io/csv/short_numbers.h"
#include "text/utf8.h"

namespace sluice::io::csv {
namespace {

struct Fault {
  size_t offset;
  std::string message;
};

struct Findings {
  Chunk chunk;
  std::vector<Kinds> kinds;
  std::optional<Fault> fault;
};

[[noreturn]] void raise(const Document& document, const Fault& fault) {
  u64 line = 1;
  for (size_t at = next_line(document.text, 0); at <= fault.offset && at < document.text.size();
       at = next_line(document.text, at)) {
    ++line;
  }
  fail(ErrorKind::File, "line {}: {}", line, fault.message);
}

Fault quoting_fault(Scan scan, size_t offset) {
  if (scan == Scan::UnclosedQuote) {
    return {offset,
            "a quote is never closed; if quotes are ordinary text, use read_csv with quote=''"};
  }
  return {offset,
          "text follows a closing quote; use read_csv with quote='' if quotes are ordinary text, "
          "or with escape='\\' if a backslash escapes them"};
}

Fault ragged_fault(const Document& document, size_t width, size_t offset) {
  const char delimiter = document.dialect.delimiter;
  return {offset,
          fmt::format("expected {} field{}, as in the first row, but found {}; if '{}' is not "
                      "the delimiter or the table starts lower, use read_csv with delim or skip",
                      document.width, document.width == 1 ? "" : "s", width,
                      delimiter == '\t' ? "\\t" : std::string(1, delimiter))};
}

std::optional<Fault> encoding_fault(std::string_view text, size_t begin, size_t end) {
  const std::optional<size_t> invalid = text::find_invalid_utf8(text.substr(begin, end - begin));
  if (!invalid) return std::nullopt;
  const size_t offset = begin + *invalid;
  return Fault{offset, fmt::format("byte 0x{:02X} is not valid UTF-8; save the file as UTF-8",
                                   static_cast<u8>(text[offset]))};
}

Kinds kinds_in(const Document& document, const RowBlocks& block, size_t column) {
  Kinds kinds = 0;
  for (size_t row = 0; row < block.rows(); ++row) {
    const Cell& cell = block.cell(row, column);
    if (document.is_null(cell)) continue;
    const Kinds number = short_number_kind(cell.text, document.text);
    kinds |= number != 0 ? number : kind_of(trim(cell.text));
  }
  return kinds;
}

// Surveys the rows that begin in [begin, limit).
Findings survey_chunk(const Document& document, size_t begin, size_t limit) {
  Findings found{.chunk = {begin, begin}, .kinds = std::vector<Kinds>(document.width)};
  RowBlocks block(document, begin, limit);
  while (block.next()) {
    for (size_t column = 0; column < document.width; ++column) {
      if (found.kinds[column] < kWords) found.kinds[column] |= kinds_in(document, block, column);
    }
    found.chunk.rows += block.rows();
  }
  found.chunk.end = block.position();
  if (const auto& stop = block.stop()) {
    found.fault = stop->scan == Scan::Row ? ragged_fault(document, stop->width, stop->offset)
                                          : quoting_fault(stop->scan, stop->offset);
  } else {
    found.fault = encoding_fault(document.text, begin, found.chunk.end);
  }
  document.release(document.text, begin, found.chunk.end);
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

size_t guess_row_start(const Document& document, size_t from) {
  constexpr int kAttempts = 64;
  const size_t first = next_line(document.text, from - 1);
  size_t candidate = first;
  for (int attempt = 0; attempt < kAttempts && candidate < document.text.size(); ++attempt) {
    if (looks_like_rows(document, candidate)) return candidate;
    candidate = next_line(document.text, candidate);
  }
  return first;
}

}  // namespace

size_t read_first_row(const Document& document, size_t begin, std::vector<Cell>& cells) {
  Scanner scanner(document.text, begin, document.dialect);
  if (const Scan scan = scanner.next(cells); scan != Scan::Row) {
    raise(document, quoting_fault(scan, scanner.position()));
  }
  if (const auto fault = encoding_fault(document.text, begin, scanner.position())) {
    raise(document, *fault);
  }
  return scanner.position();
}

Survey survey_rows(const Document& document, size_t begin, size_t chunk_bytes, Workers& workers,
                   Meter& meter) {
  const size_t bytes = document.text.size() - begin;
  const auto edge = [&](size_t index) { return begin + std::min(bytes, index * chunk_bytes); };
  std::vector<Findings> guesses(ceil_div(bytes, chunk_bytes));
  workers.for_each(guesses.size(), [&](size_t index, unsigned) {
    const size_t start = index == 0 ? begin : guess_row_start(document, edge(index));
    guesses[index] = survey_chunk(document, start, edge(index + 1));
    meter.add(edge(index + 1) - edge(index));
  });

  Survey survey{.kinds = std::vector<Kinds>(document.width)};
  size_t start = begin;
  for (size_t index = 0; index < guesses.size(); ++index) {
    workers.throw_if_cancelled();
    Findings& found = guesses[index];
    if (found.chunk.begin != start) found = survey_chunk(document, start, edge(index + 1));
    if (found.fault) raise(document, *found.fault);
    for (size_t column = 0; column < document.width; ++column) {
      survey.kinds[column] |= found.kinds[column];
    }
    if (found.chunk.rows != 0) survey.chunks.push_back(found.chunk);
    start = found.chunk.end;
  }
  return survey;
}

}  // namespace sluice::io::csv
