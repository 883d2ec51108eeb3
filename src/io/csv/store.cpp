#include "io/csv/store.h"

#include "io/textual/short_numbers.h"

namespace sluice::io::csv {

void store(const Document& document, const RowBlocks& block, const ColumnReading& column,
           Vector& values, size_t first) {
  // `parse` gives nothing for a NULL.
  const auto store_each = [&]<typename T>(T blank, auto parse) {
    T* const out = values.values<T>().data() + first;
    for (size_t row = 0; row < block.rows(); ++row) {
      const Cell& cell = block.cell(row, column.column);
      const std::optional<T> value = document.is_null(cell) ? std::nullopt : parse(cell);
      out[row] = value.value_or(blank);
      if (!value) values.set_state(first + row, State::Null);
    }
  };
  const textual::Reading& reading = column.reading;
  const auto text = [&](const Cell& cell) -> std::optional<std::string_view> {
    if (cell.escaped) return values.store(unescape(cell, document.dialect));
    if (cell.text.empty() && !column.has_empty_strings) return std::nullopt;
    if (column.missing_words != 0 && !cell.quoted &&
        (textual::missing_kind(cell.text) & column.missing_words) != 0) {
      return std::nullopt;
    }
    return cell.text;
  };
  const auto real = [&](const Cell& cell) { return reading.real(textual::trim(cell.text)); };
  const bool is_integer = reading.type.id == TypeId::BigInt;
  const auto integral = [&](const Cell& cell) -> std::optional<i64> {
    i64 value = 0;
    if (is_integer && textual::read_short_integer(cell.text, document.text, value)) return value;
    return reading.integral(textual::trim(cell.text));
  };
  switch (values.type().storage()) {
    case Storage::Text: return store_each(std::string_view(), text);
    case Storage::Real: return store_each(0.0, real);
    default: return store_each(i64{0}, integral);
  }
}

}  // namespace sluice::io::csv
