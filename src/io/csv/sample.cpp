#include "io/csv/sample.h"

#include <utility>

#include "io/textual/numbers.h"

namespace sluice::io::csv {
namespace {

using textual::kInteger;
using textual::kWords;

// Negative unless it is a whole number.
i64 number_in(const Cell& cell) {
  i64 number = 0;
  return textual::read_integer(textual::trim(cell.text), '.', number) ? number : -1;
}

bool is_year(const Cell& cell) { return number_in(cell) >= 1900 && number_in(cell) < 2100; }

}  // namespace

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
    if (is_note || is_blank(row.cells) || (lines != 0 && document.skips(row.cells, row.offset)))
      continue;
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

// As in `country,2023,2024` above other numbers, or the `,0,1` that pandas writes above fractions.
size_t Sample::count_numbered_names(size_t row, std::span<const Kinds> below) const {
  const auto& [offset, cells, kinds] = rows_[row];
  const std::span<const Row> lower = rows().subspan(row + 1);
  size_t years = 0;
  size_t places = 0;
  for (size_t column = 0; column < cells.size(); ++column) {
    if (kinds[column] != kInteger || !is_typed(below[column])) continue;
    const auto has_year = [column](const Row& other) {
      return column < other.cells.size() && is_year(other.cells[column]);
    };
    if (is_year(cells[column]) && 2 * std::ranges::count_if(lower, has_year) <= std::ssize(lower))
      ++years;
    const bool stands_apart = kinds[0] == 0 || (below[column] & textual::kReal) != 0;
    if (stands_apart && std::cmp_equal(number_in(cells[column]), places)) ++places;
  }
  const bool is_only_year =
      years == 1 && cells.size() == 2 && !is_typed(kinds[0]) && (below[1] & textual::kReal) != 0;
  return is_only_year || std::max(years, places) > 1 ? std::max(years, places) : 0;
}

Sample::Heads Sample::heads(size_t row) const {
  const std::vector<Kinds>& own = rows_[row].kinds;
  std::vector<Kinds> below(own.size());
  for (const Row& lower : rows().subspan(row + 1)) {
    if (lower.kinds.size() != own.size()) continue;
    for (size_t column = 0; column < own.size(); ++column) below[column] |= lower.kinds[column];
  }
  Heads heads;
  for (size_t column = 0; column < own.size(); ++column) {
    const bool is_period =
        (own[column] & textual::kMoments) != 0 && (below[column] & textual::kMoments) == 0;
    if (is_typed(below[column]) && ((own[column] & kWords) != 0 || is_period)) {
      ++heads.labels;
    } else if (is_typed(own[column])) {
      if ((below[column] & kWords) == 0 || is_typed(below[column] & ~kWords)) ++heads.values;
    } else if (is_typed(below[column])) {
      ++heads.blanks;
    }
  }
  if (heads.values != 0 && count_numbered_names(row, below) == heads.values)
    heads.labels += std::exchange(heads.values, 0);
  return heads;
}

size_t Sample::count_labels(size_t row) const {
  const Heads found = heads(row);
  return found.values == 0 ? found.labels : 0;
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
