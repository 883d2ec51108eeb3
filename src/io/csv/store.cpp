#include "io/csv/store.h"

#include "io/textual/short_numbers.h"

namespace sluice::io::csv {

void store(const Document& document, const RowBlocks& block, const ColumnReading& column,
           Vector& values, size_t first) {
  // `parse` returns false for a NULL.
  const auto store_each = [&]<typename T>(T blank, auto parse) {
    T* const out = values.values<T>().data() + first;
    for (size_t row = 0; row < block.rows(); ++row) {
      const Cell& cell = block.cell(row, column.place);
      if (!document.is_null(cell) && parse(cell, out[row])) continue;
      out[row] = blank;
      values.set_state(first + row, State::Null);
    }
  };
  const textual::Reading& reading = column.reading;
  // A doubtful column holds numbers or dates, whichever they are.
  const bool is_doubtful = reading.is_doubtful() && document.options->spelling.has_missing_words;
  const auto text = [&](const Cell& cell, std::string_view& value) {
    value = cell.escaped ? values.store(unescape(cell, document.dialect)) : cell.text;
    if (is_doubtful) {
      const std::string_view plain = textual::trim(value);
      return !plain.empty() && textual::missing_kind(plain) == 0;
    }
    if (cell.quoted) return !column.quoting.covers_numbers || !value.empty();
    return !column.quoting.covers_text || textual::missing_kind(value) != textual::kNullWord;
  };
  const auto other = [&](const Cell& cell, auto& value) {
    const std::string_view plain = textual::trim(cell.text);
    if (reading.read(plain, value)) return true;
    textual::require_missing(plain, column.name, reading);
    return false;
  };
  const bool is_integer = reading.type.id == TypeId::BigInt;
  const auto narrow = [&](const Cell& cell, i64& value) {
    return (is_integer && textual::read_short_integer(cell.text, document.text, value)) ||
           other(cell, value);
  };
  switch (values.type().storage()) {
    case Storage::Text: return store_each(std::string_view(), text);
    case Storage::Real: return store_each(0.0, other);
    case Storage::Wide: return store_each(i128{0}, other);
    case Storage::Narrow: return store_each(i64{0}, narrow);
  }
}

}  // namespace sluice::io::csv
