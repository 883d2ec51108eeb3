#include "io/csv/sample.h"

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
    if (is_note || is_blank(row.cells)) continue;
    for (const Cell& cell : row.cells) row.kinds.push_back(document.kind_of(cell));
    rows_.push_back(std::move(row));
  }
}

bool Sample::is_even() const {
  constexpr size_t kFew = 8;
  return std::ranges::all_of(rows().first(std::min(kFew, rows_.size())), [this](const Row& row) {
    return row.cells.size() == rows_.front().cells.size();
  });
}

size_t Sample::count_labels(size_t row) const {
  const std::vector<Kinds>& own = rows_[row].kinds;
  if (std::ranges::any_of(own, is_typed)) return 0;
  std::vector<Kinds> below(own.size());
  for (const Row& lower : rows().subspan(row + 1)) {
    if (lower.kinds.size() != own.size()) continue;
    for (size_t column = 0; column < own.size(); ++column) below[column] |= lower.kinds[column];
  }
  size_t labels = 0;
  for (size_t column = 0; column < own.size(); ++column) {
    if ((own[column] & textual::kWords) != 0 && is_typed(below[column])) ++labels;
  }
  return labels;
}

bool Sample::has_key() const {
  if (rows_.empty()) return false;
  std::vector<bool> has_gap(rows_.front().cells.size());
  size_t counted = 0;
  for (const Row& row : rows().subspan(1)) {
    if (row.cells.size() != has_gap.size() || is_bare(row.cells)) continue;
    ++counted;
    for (size_t column = 0; column < has_gap.size(); ++column) {
      if (row.cells[column].text.empty()) has_gap[column] = true;
    }
  }
  return counted > 1 && std::ranges::count(has_gap, false) != 0;
}

}  // namespace sluice::io::csv
