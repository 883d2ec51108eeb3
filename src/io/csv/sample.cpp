#include "io/csv/sample.h"

#include "io/csv/quoting.h"

namespace sluice::io::csv {

size_t Sample::Row::filled() const {
  return static_cast<size_t>(std::ranges::count_if(
      cells, [](const Cell& cell) { return !textual::trim(cell.text).empty(); }));
}

Sample::Sample(const Document& document) {
  constexpr size_t kMostRows = 100;
  constexpr size_t kMostCells = 50'000;
  Scanner scanner(document.text, document.begin, document.dialect);
  for (size_t cells = 0, lines = 0; rows_.size() < kMostRows && cells < kMostCells; ++lines) {
    Row row{scanner.position()};
    if (scanner.next(row.cells) != Scan::Row) break;
    cells += row.cells.size();
    const bool is_note = lines != 0 && row.cells.size() == 1 && document.text[row.offset] == '#';
    const bool is_skipped = document.is_no_row(row.cells, row.offset) ||
                            (document.options->skip_empty_rows == true && is_bare(row.cells));
    if (is_note || is_blank(row.cells) || (lines != 0 && is_skipped)) continue;
    for (const Cell& cell : row.cells) row.kinds.push_back(document.kind_of(cell));
    rows_.push_back(std::move(row));
  }
}

void Sample::pad(size_t width) {
  for (Row& row : rows_) {
    row.cells.resize(std::max(width, row.cells.size()));
    row.kinds.resize(row.cells.size());
  }
}

bool Sample::is_even() const {
  constexpr size_t kFew = 8;
  return std::ranges::all_of(rows().first(std::min(kFew, rows_.size())), [this](const Row& row) {
    return row.cells.size() == rows_.front().cells.size();
  });
}

std::vector<Kinds> Sample::kinds_below(size_t row) const {
  std::vector<Kinds> below(rows_[row].cells.size());
  for (const Row& lower : rows().subspan(row + 1)) {
    if (lower.kinds.size() != below.size()) continue;
    for (size_t column = 0; column < below.size(); ++column) below[column] |= lower.kinds[column];
  }
  return below;
}

Quoting Sample::quoting() const {
  bool has_needless = false;
  Kinds bare = 0;
  Kinds quoted = 0;
  bool has_bare = false;
  for (const Row& row : rows_) {
    for (size_t column = 0; column < row.cells.size(); ++column) {
      const Cell& cell = row.cells[column];
      const bool is_spare = column + 1 == row.cells.size() && is_bare({&rows_[0].cells.back(), 1});
      has_bare |= !cell.quoted && !is_spare;
      // Some writers quote whatever has a space.
      has_needless |=
          cell.quoted && !needs_quotes(cell.text) && cell.text.find(' ') == std::string_view::npos;
      (cell.quoted ? quoted : bare) |= row.kinds[column];
    }
  }
  return {has_needless && (bare & textual::kWords) == 0,
          has_needless && !has_bare && is_typed(quoted & ~textual::kWords)};
}

}  // namespace sluice::io::csv
