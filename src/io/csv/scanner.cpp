#include "io/csv/scanner.h"

#include <bit>
#include <cstring>

#include "io/textual/faults.h"
#include "types/type.h"

namespace sluice::io::csv {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kNowhere = std::string_view::npos;

bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

// Sets the top bit of the word's first byte that equals `byte`, and perhaps of later ones.
u64 mark(u64 word, char byte) {
  constexpr u64 kOnes = 0x0101010101010101;
  const u64 difference = word ^ (kOnes * static_cast<u8>(byte));
  return (difference - kOnes) & ~difference & (kOnes << 7);
}

// Eight bytes at a time, so that a short cell's length costs no mispredicted branch.
size_t find_cell_end(std::string_view text, size_t from, char delimiter) {
  for (u64 word = 0; from + sizeof(word) <= text.size(); from += sizeof(word)) {
    std::memcpy(&word, text.data() + from, sizeof(word));
    const u64 marks = mark(word, delimiter) | mark(word, '\n') | mark(word, '\r');
    if (marks != 0) return from + (static_cast<size_t>(std::countr_zero(marks)) / 8);
  }
  while (from < text.size() && text[from] != delimiter && !is_line_end(text[from])) ++from;
  return from;
}

}  // namespace

size_t Scanner::skip_spaces(size_t from) const {
  while (from < text_.size() && text_[from] == ' ' && dialect_.delimiter != ' ') ++from;
  return from;
}

size_t Scanner::find_closing_quote(size_t from, Cell& cell) const {
  const char quote = text_[from - 1];
  for (size_t at = from; at < text_.size(); at += 2) {
    if (dialect_.escape) {
      while (at < text_.size() && text_[at] != quote && text_[at] != dialect_.escape) ++at;
    } else {
      at = text_.find(quote, at);
    }
    if (at >= text_.size()) break;
    if (text_[at] == quote && (at + 1 == text_.size() || text_[at + 1] != quote)) return at;
    cell.escaped = true;
  }
  return kNowhere;
}

Scan Scanner::read_quoted(Cell& cell) {
  const size_t first = skip_spaces(at_) + 1;
  const size_t close = find_closing_quote(first, cell);
  if (close == kNowhere) {
    // More text cannot close a field that is too long already.
    reach_ = std::min(text_.size(), first + textual::kMostFieldBytes);
    return Scan::UnclosedQuote;
  }
  const size_t end = reach_ = skip_spaces(close + 1);
  if (end < text_.size() && text_[end] != dialect_.delimiter && !is_line_end(text_[end])) {
    return Scan::TextAfterQuote;
  }
  cell.text = text_.substr(first, close - first);
  cell.quoted = true;
  at_ = end;
  return Scan::Row;
}

bool Scanner::opens_quote(size_t at) const {
  const size_t first = skip_spaces(at);
  return first < text_.size() && text_[first] == dialect_.quote;
}

Scan Scanner::next(std::vector<Cell>& cells) {
  if (at_ >= text_.size()) return Scan::End;
  cells.clear();
  if (text_[at_] == dialect_.comment) {
    cells.emplace_back();
    at_ = textual::next_line(text_, at_);
    return Scan::Row;
  }
  // Locals stay in registers, where members would be loaded again after each cell is stored.
  const std::string_view text = text_;
  const char delimiter = dialect_.delimiter;
  const char quote = dialect_.quote.value_or(' ');
  for (size_t at = at_;; ++at) {
    if (cells.size() == kMostColumns) return Scan::TooWide;
    if (dialect_.is_spaced && !cells.empty() && at < text.size() && text[at] == ' ') ++at;
    Cell& cell = cells.emplace_back();
    if (at < text.size() && (text[at] == quote || text[at] == ' ') && opens_quote(at)) {
      at_ = at;
      if (const Scan scan = read_quoted(cell); scan != Scan::Row) return scan;
      at = at_;
    } else {
      const size_t end = find_cell_end(text, at, delimiter);
      cell.text = {text.data() + at, end - at};
      at = end;
    }
    if (at == text.size() || text[at] != delimiter) {
      at_ = textual::next_line(text, at);
      return Scan::Row;
    }
  }
}

std::vector<Cell> cells_of_line(std::string_view text, size_t start, const Dialect& dialect) {
  std::vector<Cell> cells;
  const std::string_view line = text.substr(0, textual::next_line(text, start));
  if (Scanner(line, start, dialect).next(cells) != Scan::Row) return {{line.substr(start)}};
  return cells;
}

std::string unescape(const Cell& cell, const Dialect& dialect) {
  if (!cell.escaped) return std::string(cell.text);
  const auto is_special = [&](char byte) {
    return byte == dialect.quote || byte == dialect.escape;
  };
  std::string text;
  for (size_t at = 0; at < cell.text.size(); ++at) {
    if (at + 1 < cell.text.size() && is_special(cell.text[at]) && is_special(cell.text[at + 1]))
      ++at;
    text += cell.text[at];
  }
  return text;
}

}  // namespace sluice::io::csv
