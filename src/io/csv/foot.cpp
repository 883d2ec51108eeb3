#include "io/csv/foot.h"

#include <fmt/format.h>

#include <cmath>

#include "base/word_list.h"
#include "io/csv/row_blocks.h"
#include "io/textual/faults.h"
#include "io/textual/numbers.h"
#include "storage/catalog.h"

namespace sluice::io::csv {
namespace {

constexpr size_t kMostNotes = 8;
// Only a table that is read by people has a title such as "Total sales" for its totals.
constexpr size_t kMostAddedBytes = size_t{1} << 20;

// What follows a first word such as Total, if the cell has one.
std::optional<std::string> after_total(const Cell& cell) {
  constexpr size_t kLongest = 16;
  std::string words = fold_name(textual::trim(cell.text).substr(0, kLongest));
  if (words.starts_with("grand ")) words.erase(0, words.find(' ') + 1);
  const size_t end = std::min(words.find_first_of(" :"), words.size());
  if (!WordList{"total totals summe gesamt totale totaal"}.contains(words.substr(0, end)))
    return std::nullopt;
  return words.substr(std::min(words.find_first_not_of(" :", end), words.size()));
}

// Whether the row's label is unique among those above it, and either starts it with just "total" or
// stands beside their sum.
bool are_totals(std::span<const Cell> cells, const Document& above) {
  const auto label =
      std::ranges::find_if(cells, [](const Cell& cell) { return after_total(cell).has_value(); });
  if (label == cells.end() || cells.size() != above.width) return false;
  const auto number_in = [](const Cell& cell) {
    double value = 0;
    const std::string_view text = textual::trim(cell.text);
    return textual::read_real(text, '.', value) || textual::read_real(text, ',', value) ? value : 0;
  };
  const bool is_plain_label = after_total(*label) == "" && is_bare({cells.begin(), label});
  size_t rows = 0;
  std::vector<double> sums(cells.size());
  for (RowBlocks block(above, 0, above.text.size()); block.next(); rows += block.rows()) {
    for (size_t row = 0; row < block.rows(); ++row) {
      if (after_total(block.cell(row, static_cast<size_t>(label - cells.begin())))) return false;
      for (size_t column = 0; column < sums.size(); ++column)
        sums[column] += number_in(block.cell(row, column));
    }
  }
  for (size_t column = 0; column < sums.size(); ++column) {
    if (!is_typed(above.kind_of(cells[column]))) continue;
    const double error = std::abs(sums[column] - number_in(cells[column]));
    if (is_plain_label ? rows != 0 : rows > 1 && error < std::abs(sums[column]) / 1000) return true;
  }
  return false;
}

}  // namespace

void refuse_footer(const textual::Source& source, const Head& head) {
  const Options& options = *head.document.options;
  const size_t first = source.size() - head.first_row <= kMostAddedBytes
                           ? head.first_row
                           : source.skip_lines(source.size() - (kMostAddedBytes / 16), 1);
  const textual::Excerpt tail = source.read(first, source.size() - first);
  const textual::Source lines({tail.text});
  std::optional<textual::Fault> notes;
  size_t end = tail.text.size();
  for (size_t count = 1; count <= kMostNotes && (end = lines.start_of_last_line(end)) != 0;
       ++count) {
    const std::vector<Cell> cells = cells_of_line(tail.text, end, head.document.dialect);
    if (are_totals(cells, head.document.over(tail.text.substr(0, end)))) {
      raise(source, {first + end,
                     fmt::format("this looks like a row of totals; use read_csv with skip_footer = "
                                 "{} to leave it out{}",
                                 count, notes ? "" : ", or skip_footer = 0 to read it as data")});
    }
    if (!is_bare(std::span(cells).subspan(1)) || head.document.width == 1) break;
    // This ends a quoted value, so the lines above it are no notes either.
    if (!cells[0].quoted && cells[0].text.find('"') != std::string_view::npos) break;
    const bool is_note = cells.size() == 1 && tail.text[end] != '#';
    if (is_note && !options.pads_with_nulls && !options.ignores_errors) {
      notes = {first + end, fmt::format("this has one field, and the table has {}; if notes follow "
                                        "the table, use read_csv with skip_footer = {}",
                                        head.document.width, count)};
    }
  }
  if (notes) raise(source, *notes);
}

}  // namespace sluice::io::csv
