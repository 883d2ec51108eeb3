#include "io/csv/row_blocks.h"

#include <algorithm>

#include "io/textual/byte_masks.h"

namespace sluice::io::csv {
namespace {

using textual::SixteenBytes;

constexpr size_t kBlockCells = 1024;
constexpr size_t kWindow = 64;

// A bit for each byte of a window.
struct Marks {
  u64 delimiters = 0;
  u64 line_ends = 0;
  u64 quotes = 0;
};

Marks marks_in(const char* window, const Dialect& dialect) {
  Marks marks;
  for (size_t at = 0; at < kWindow; at += SixteenBytes::kSize) {
    const SixteenBytes bytes(window + at);
    marks.delimiters |= u64{bytes.equal(dialect.delimiter)} << at;
    marks.line_ends |= u64{bytes.equal('\n') | bytes.equal('\r')} << at;
    if (dialect.quote) marks.quotes |= u64{bytes.equal(*dialect.quote)} << at;
  }
  return marks;
}

}  // namespace

RowBlocks::RowBlocks(const Document& document, size_t begin, size_t limit)
    : document_(document),
      at_(begin),
      limit_(limit),
      most_rows_(ceil_div(kBlockCells, document.width)),
      cells_(most_rows_ * document.width) {}

bool RowBlocks::next() {
  rows_ = 0;
  const auto wants_more = [this] { return rows_ < most_rows_ && at_ < limit_ && !stop_; };
  const bool has_plain_rows = !document_.dialect.comment && !document_.dialect.is_spaced &&
                              document_.options.skip_empty_rows != true;
  while (wants_more()) {
    // After a row with quotes comes another, most likely.
    if (has_plain_rows && std::ranges::none_of(one_row_, &Cell::quoted)) take_plain_rows();
    if (wants_more()) take_any_row();
  }
  return rows_ != 0;
}

// Rows of the right width and without a quote, for as long as they last.
void RowBlocks::take_plain_rows() {
  const std::string_view text = document_.text;
  const Dialect dialect = document_.dialect;
  const size_t width = document_.width;
  Cell* cell = cells_.data() + (rows_ * width);
  const Cell* last_in_row = cell + width - 1;
  size_t start = at_;
  for (size_t window = at_; window + kWindow < text.size(); window += kWindow) {
    const Marks marks = marks_in(text.data() + window, dialect);
    const u64 before_quote = (marks.quotes - 1) & ~marks.quotes;
    for (u64 ends = (marks.delimiters | marks.line_ends) & before_quote; ends != 0;
         ends &= ends - 1) {
      const size_t end = window + static_cast<size_t>(std::countr_zero(ends));
      if (end < start) continue;  // The second byte of a CRLF.
      const bool ends_row = text[end] != dialect.delimiter;
      if (ends_row != (cell == last_in_row)) return;
      *cell++ = {{text.data() + start, end - start}};
      start = end + 1;
      if (!ends_row) continue;
      if (text[end] == '\r' && text[start] == '\n') ++start;
      last_in_row += width;
      at_ = start;
      if (++rows_ == most_rows_ || start >= limit_) return;
    }
    if (marks.quotes != 0) return;
  }
}

void RowBlocks::take_any_row() {
  Scanner scanner(document_.text, at_, document_.dialect);
  if (const Scan scan = scanner.next(one_row_); scan != Scan::Row) {
    stop_ = {scan, scanner.position(), 0};
    return;
  }
  if (!document_.skips(one_row_, at_)) {
    if (one_row_.size() != document_.width) {
      stop_ = {Scan::Row, at_, one_row_.size()};
      return;
    }
    std::ranges::copy(one_row_, cells_.data() + (rows_++ * document_.width));
  }
  at_ = scanner.position();
}

}  // namespace sluice::io::csv
