#include "io/csv/store.h"

#include "io/textual/short_numbers.h"

namespace sluice::io::csv {

void store(const Document& document, const RowBlocks& block, const ColumnReading& column,
           Vector& values, size_t first) {
  // `parse` returns false for a NULL.
  const auto store_each = [&]<typename T>(T blank, auto parse) {
    T* const out = values.values<T>().data() + first;
    for (size_t row = 0; row < block.rows(); ++row) {
      const Cell& cell = block.cell(row, column.column);
      if (!document.is_null(cell) && parse(cell, out[row])) continue;
      out[row] = blank;
      values.set_state(first + row, State::Null);
    }
  };
  const textual::Reading& reading = column.reading;
  const auto text = [&](const Cell& cell, std::string_view& value) {
    value = cell.escaped ? values.store(unescape(cell, document.dialect)) : cell.text;
    if (cell.quoted) return column.has_empty_strings || !cell.text.empty();
    return column.missing_words == 0 ||
           (textual::missing_kind(cell.text) & column.missing_words) == 0;
  };
  const auto real = [&](const Cell& cell, double& value) {
    return reading.read(textual::trim(cell.text), value);
  };
  const bool is_integer = reading.type.id == TypeId::BigInt;
  const auto integral = [&](const Cell& cell, i64& value) {
    return (is_integer && textual::read_short_integer(cell.text, document.text, value)) ||
           reading.read(textual::trim(cell.text), value);
  };
  switch (values.type().storage()) {
    case Storage::Text: return store_each(std::string_view(), text);
    case Storage::Real: return store_each(0.0, real);
    default: return store_each(i64{0}, integral);
  }
}

}  // namespace sluice::io::csv
