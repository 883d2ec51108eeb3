#include "read_twice.h"

#include <fmt/format.h>

#include <cstdlib>

#include "sluice/error.h"
#include "text/utf8.h"
#include "types/value_text.h"

namespace sluice::io {
namespace {

struct Outcome {
  std::optional<size_t> rows;
  std::string text;
};

Outcome read(decltype(csv::open) open, std::string_view bytes, const textual::Arguments& arguments,
             size_t chunk_bytes) {
  static Workers workers(1);
  Meter meter(workers, "input", bytes.size());
  std::unique_ptr<textual::TextFile> file;
  try {
    file = open(textual::Source({bytes}), arguments, {workers, meter, chunk_bytes});
    textual::TextFile::settle(std::array{file.get()});
  } catch (const Error& error) {
    if (text::find_invalid_utf8(error.what())) throw;
    return {};
  }
  // What was opened must read without an error.
  Outcome outcome{0};
  std::vector<WantedColumn> wanted;
  for (const Field& field : file->schema()) {
    wanted.push_back({wanted.size(), field.type.id == TypeId::Null ? TypeId::Text : field.type});
    outcome.text += field.name + ' ' + field.type.name() + '\n';
  }
  std::vector<Segment> segments;
  try {
    segments = file->read(wanted, workers, meter);
  } catch (const Error&) {
    // Only a declared type can meet a value with two readings.
    if (!arguments.contains("types")) throw;
    return {};
  }
  for (const Segment& segment : segments) {
    outcome.rows = outcome.rows.value() + segment.rows;
    for (const ColumnPtr& column : segment.columns) {
      const Vector values = column->decode(0, segment.rows);
      for (size_t row = 0; row < values.size(); ++row) outcome.text += to_text(values, row) + '\n';
    }
  }
  return outcome;
}

}  // namespace

std::optional<size_t> read_twice(decltype(csv::open) open, std::string_view bytes,
                                 const textual::Arguments& arguments) {
  const Outcome whole = read(open, bytes, arguments, textual::kChunkBytes);
  const Outcome cut = read(open, bytes, arguments, 23);
  if (whole.rows == cut.rows && whole.text == cut.text && !text::find_invalid_utf8(whole.text))
    return whole.rows;
  fmt::print(stderr, "whole:\n{}\nin chunks:\n{}\n", whole.text, cut.text);
  std::abort();
}

}  // namespace sluice::io
