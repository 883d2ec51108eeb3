#include "io/csv/row_blocks.h"

#include <algorithm>
#include <utility>

#include "io/textual/byte_masks.h"
#include "io/textual/faults.h"
#include "io/textual/reading.h"

namespace sluice::io::csv {
namespace {

using textual::SixteenBytes;

constexpr size_t kBlockCells = 1024;
constexpr size_t kMaskBytes = 64;

// A bit for each of that many bytes.
struct Marks {
  u64 delimiters = 0;
  u64 line_ends = 0;
  u64 quotes = 0;
};

Marks marks_in(const char* first, const Dialect& dialect) {
  Marks marks;
  for (size_t at = 0; at < kMaskBytes; at += SixteenBytes::kSize) {
    const SixteenBytes bytes(first + at);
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
                              !document_.options->ignores_errors;
  while (wants_more()) {
    // After a row with quotes comes another, most likely.
    if (has_plain_rows && std::ranges::none_of(one_row_, &Cell::quoted)) {
      take_plain_rows<false>();
    } else if (has_plain_rows && !document_.dialect.escape) {
      take_plain_rows<true>();
    }
    if (wants_more()) take_any_row();
  }
  return rows_ != 0;
}

// Rows of the right width and with a value, for as long as they last. Any quotes enclose a whole
// cell, and escape nothing.
template <bool kHasQuotes>
void RowBlocks::take_plain_rows() {
  const std::string_view text = document_.text;
  const Dialect dialect = document_.dialect;
  const size_t width = document_.width;
  Cell* cell = cells_.data() + (rows_ * width);
  const Cell* last_in_row = cell + width - 1;
  size_t start = at_;
  size_t quotes = 0;  // In this cell so far.
  for (size_t offset = at_; offset + kMaskBytes < text.size(); offset += kMaskBytes) {
    const Marks marks = marks_in(text.data() + offset, dialect);
    const u64 before_quote = (marks.quotes - 1) & ~marks.quotes;
    const u64 all = marks.delimiters | marks.line_ends;
    for (u64 ends = kHasQuotes ? all | marks.quotes : all & before_quote; ends != 0;
         ends &= ends - 1) {
      const size_t end = offset + static_cast<size_t>(std::countr_zero(ends));
      if (end < start) continue;  // The second byte of a CRLF.
      if (kHasQuotes && text[end] == *dialect.quote) {
        if (++quotes == 1 ? end != start : quotes > 2) return;
        continue;
      }
      if (kHasQuotes && quotes == 1) continue;
      const size_t edge = kHasQuotes ? std::exchange(quotes, 0) / 2 : 0;
      const bool ends_row = text[end] != dialect.delimiter;
      if (ends_row != (cell == last_in_row) || (edge != 0 && text[end - 1] != *dialect.quote))
        return;
      *cell++ = {{text.data() + start + edge, end - start - (2 * edge)}, edge != 0};
      start = end + 1;
      if (!ends_row) continue;
      if (start - at_ == width) return;
      if (text[end] == '\r' && text[start] == '\n') ++start;
      last_in_row += width;
      at_ = start;
      if (++rows_ == most_rows_ || start >= limit_) return;
    }
    if (!kHasQuotes && marks.quotes != 0) return;
  }
}

void RowBlocks::refuse(Stop stop, size_t next) {
  if (!document_.options->ignores_errors) {
    stop_ = stop;
    return;
  }
  ++faulty_rows_;
  at_ = next;
}

bool RowBlocks::has_sound_values(size_t end) const {
  const Options& options = *document_.options;
  if (textual::find_invalid_byte(document_.text, at_, end, {}, options.is_exact)) return false;
  for (size_t column = 0; column < document_.checked_types.size(); ++column) {
    const std::optional<Type>& type = document_.checked_types[column];
    const Cell& cell = one_row_[column];
    if (type && !document_.is_null(cell) &&
        !textual::can_be(*type, textual::trim(cell.text), options.spelling))
      return false;
  }
  return true;
}

void RowBlocks::take_any_row() {
  const Options& options = *document_.options;
  Scanner scanner(document_.text, at_, document_.dialect);
  const Scan scan = scanner.next(one_row_);
  const size_t end = scanner.position();
  reach_ = std::max(reach_, scanner.reach());
  if (scan != Scan::Row) return refuse({scan, end, 0}, textual::next_line(document_.text, end));
  const bool has_no_value = is_bare(one_row_);
  if (document_.is_no_row(one_row_, at_) || (has_no_value && options.skip_empty_rows == true)) {
    at_ = end;
    return;
  }
  const size_t width = one_row_.size();
  if (width < document_.width && options.pads_with_nulls)
    one_row_.resize(document_.width, {options.null_text});
  if (one_row_.size() != document_.width || (options.ignores_errors && !has_sound_values(end)))
    return refuse({Scan::Row, at_, width}, end);
  bare_rows_ += has_no_value ? 1 : 0;
  if (!has_no_value || !document_.skips_blank_rows)
    std::ranges::copy(one_row_, cells_.data() + (rows_++ * document_.width));
  at_ = end;
}

}  // namespace sluice::io::csv
