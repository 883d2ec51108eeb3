#include "io/csv/missing.h"

namespace sluice::io::csv {
namespace {

// What a column holds beside NA, below the first row.
struct Neighbours {
  bool any = false;
  bool has_code = false;  // Among which NA is Namibia or North America.
  bool all_quoted = true;
};

Neighbours neighbours_of_na(const Sample& sample, size_t column) {
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  Neighbours found;
  for (const Sample::Row& row : sample.rows().subspan(1)) {
    if (column >= row.cells.size() || row.cells[column].text == "NA") continue;
    const Cell& cell = row.cells[column];
    found.any = true;
    found.has_code |= cell.text.size() == 2 && std::ranges::all_of(cell.text, is_capital);
    found.all_quoted &= cell.quoted;
  }
  return found;
}

// A writer that quotes even numbers has no other way to write NULL than "". R's quoted row numbers,
// which have no name, do not count.
bool quotes_everything(const Sample& sample) {
  const size_t first = sample.rows()[0].cells[0].text.empty() ? 1 : 0;
  Kinds kinds = 0;
  for (const Sample::Row& row : sample.rows()) {
    if (!std::ranges::all_of(row.cells, &Cell::quoted)) return false;
    for (const Kinds own : std::span(row.kinds).subspan(first)) kinds |= own & ~textual::kWords;
  }
  return is_typed(kinds);
}

}  // namespace

void find_missing_texts(const Sample& sample, std::span<const Kinds> kinds,
                        std::span<ColumnReading> columns) {
  if (sample.rows().empty()) return;
  // A word that stands for NULL among the file's numbers does so among its text too.
  Kinds words = 0;
  for (const ColumnReading& column : columns) {
    const TypeId type = column.reading.type.id;
    if (type != TypeId::Text && type != TypeId::Null)
      words |= kinds[column.column] & textual::kMissing & ~textual::kDash;
  }
  const bool quotes_text = std::ranges::all_of(sample.rows()[0].cells, &Cell::quoted);
  const bool has_empty_strings = !quotes_everything(sample);
  for (ColumnReading& column : columns) {
    const Neighbours others = neighbours_of_na(sample, column.column);
    const bool is_set_apart = quotes_text && others.any && others.all_quoted;
    const bool may_be_code =
        others.has_code || (!others.any && column.reading.type.id != TypeId::Null);
    column.missing_words =
        is_set_apart ? words | textual::kNa : (may_be_code ? words & ~textual::kNa : words);
    column.has_empty_strings = has_empty_strings;
  }
}

}  // namespace sluice::io::csv
