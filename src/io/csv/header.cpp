#include "io/csv/header.h"

#include <functional>
#include <utility>

#include "io/textual/numbers.h"

namespace sluice::io::csv {
namespace {

using textual::kWords;

// Negative unless it is a whole number.
i64 number_in(const Cell& cell) {
  i64 number = 0;
  return textual::read_integer(textual::trim(cell.text), '.', number) ? number : -1;
}

bool is_year(i64 number) { return number >= 1800 && number <= 2100; }

bool is_mostly_years(std::span<const Sample::Row> rows, size_t column) {
  const auto has_year = [column](const Sample::Row& row) {
    return column < row.cells.size() && is_year(number_in(row.cells[column]));
  };
  return 2 * std::ranges::count_if(rows, has_year) > std::ssize(rows);
}

// Numbers that name their columns: `country,2023,2024`, `id,1,2,3`, or pandas' `,0,1`.
void judge_numbers(const Sample& sample, size_t row, std::span<const size_t> columns,
                   std::span<const Kinds> below, Heads& heads) {
  const auto& [offset, cells, kinds] = sample.rows()[row];
  const std::span<const Sample::Row> lower = sample.rows().subspan(row + 1);
  std::vector<i64> numbers;
  bool is_above_fractions = false;
  for (const size_t column : columns) {
    numbers.push_back(kinds[column] == textual::kInteger ? number_in(cells[column]) : -1);
    is_above_fractions |= (below[column] & textual::kReal) != 0;
  }
  const auto all_steps = [&](auto test) {
    return std::ranges::adjacent_find(numbers, std::not_fn(test)) == numbers.end();
  };
  const bool counts = numbers[0] >= 0 && all_steps([](i64 a, i64 b) { return b == a + 1; });
  const bool has_word = std::ranges::any_of(kinds, [](Kinds own) { return (own & kWords) != 0; });
  heads.may_be_years =
      std::ranges::all_of(numbers, is_year) && !lower.empty() &&
      (all_steps(std::less()) || all_steps(std::greater())) &&
      !std::ranges::all_of(columns, [&](size_t column) { return is_mostly_years(lower, column); });
  const size_t signs = numbers.size() + (has_word || kinds[0] == 0 ? 1 : 0) +
                       (is_above_fractions || heads.names != 0 ? 1 : 0);
  const bool are_places =
      counts && numbers.size() > 1 &&
      (heads.names != 0 ? numbers.size() > 2
                        : numbers[0] == 0 && (kinds[0] == 0 || is_above_fractions));
  if ((heads.may_be_years && signs > 2) || are_places)
    heads.names += std::exchange(heads.values, 0);
}

bool first_cells_recur(const Sample& sample) {
  const std::vector<Cell>& first = sample.rows()[0].cells;
  size_t repeats = 0;
  for (const Sample::Row& row : sample.rows().subspan(1)) {
    for (size_t column = 0; column < std::min(first.size(), row.cells.size()); ++column) {
      if (!first[column].text.empty() && row.cells[column].text == first[column].text) ++repeats;
    }
  }
  return repeats > 1;
}

// Text above text proves nothing, but nearly every such file has a header.
std::string_view doubt_among_text(const Sample& sample, const Options& options) {
  const std::span<const Sample::Row> rows = sample.rows();
  const size_t unnamed = rows[0].cells.size() - rows[0].filled();
  const size_t index = rows[0].cells[0].text.empty() ? 1 : 0;
  const bool is_mostly_empty = unnamed > index && 2 * unnamed >= rows[0].cells.size();
  if (is_mostly_empty && rows.size() > 1 && rows[1].filled() == rows[1].cells.size())
    return "it is mostly empty, like a title";
  if (!options.names.empty() && !equal_ignoring_case(options.names[0], rows[0].cells[0].text))
    return "it is text like the rest, and the options give other names";
  return first_cells_recur(sample) ? "its values recur below" : "";
}

}  // namespace

Heads heads_of(const Sample& sample, size_t row) {
  const std::vector<Kinds>& own = sample.rows()[row].kinds;
  const std::vector<Kinds> below = sample.kinds_below(row);
  Heads heads;
  std::vector<size_t> of_values;
  for (size_t column = 0; column < own.size(); ++column) {
    const bool is_period =
        (own[column] & textual::kMoments) != 0 && (below[column] & textual::kMoments) == 0;
    if (is_typed(below[column]) && ((own[column] & kWords) != 0 || is_period)) {
      ++heads.names;
    } else if (is_typed(own[column])) {
      if ((below[column] & kWords) == 0 || is_typed(below[column] & ~kWords))
        of_values.push_back(column);
    } else if (is_typed(below[column])) {
      ++heads.blanks;
    }
  }
  heads.values = of_values.size();
  if (heads.values != 0) judge_numbers(sample, row, of_values, below, heads);
  return heads;
}

HeaderVerdict judge_first_row(const Sample& sample, const Options& options) {
  if (options.header || sample.rows().empty()) return {options.header.value_or(true)};
  const Heads heads = heads_of(sample, 0);
  if (heads.names > heads.values) return {};
  if (heads.names != 0) return {.doubt = "it has both names and values"};
  if (heads.may_be_years) return {.doubt = "its numbers may be years that name the columns"};
  if (heads.values != 0) return {false};
  // A data frame's index has no name.
  if (heads.blanks > (sample.rows()[0].cells[0].text.empty() ? 1 : 0))
    return {.doubt = "it has no name above the numbers or dates"};
  return {.doubt = doubt_among_text(sample, options)};
}

}  // namespace sluice::io::csv
