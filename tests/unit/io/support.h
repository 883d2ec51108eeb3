#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "io/textual/text_file.h"
#include "sluice/error.h"
#include "storage/table.h"
#include "types/value_text.h"

namespace sluice::io {

using Texts = std::vector<std::string>;

// One column of every segment, with "NULL" for NULL.
inline Texts texts_of(const std::vector<Segment>& segments, size_t column) {
  Texts texts;
  for (const Segment& segment : segments) {
    const Vector values = segment.columns[column]->decode(0, segment.rows);
    for (size_t row = 0; row < values.size(); ++row) texts.push_back(to_text(values, row));
  }
  return texts;
}

// Each field as "name TYPE".
inline Texts describe(const Schema& schema) {
  Texts fields;
  for (const Field& field : schema) fields.push_back(field.name + " " + field.type.name());
  return fields;
}

struct Parsed {
  Texts fields;
  std::vector<Texts> columns;
};

template <typename Open>
Parsed parse_with(Open open, std::string_view text, const textual::Arguments& arguments,
                  size_t chunk_bytes) {
  Workers workers(3);
  Meter meter(workers, "text", text.size());
  const auto file = open(textual::Source({text}), arguments, {workers, meter, chunk_bytes});
  textual::TextFile::settle(std::array{file.get()});
  std::vector<WantedColumn> wanted;
  for (const Field& field : file->schema()) {
    wanted.push_back({wanted.size(), field.type.id == TypeId::Null ? TypeId::Text : field.type});
  }
  const std::vector<Segment> segments = file->read(wanted, workers, meter);
  Parsed parsed{describe(file->schema())};
  for (const WantedColumn& column : wanted)
    parsed.columns.push_back(texts_of(segments, column.index));
  return parsed;
}

template <typename Body>
testing::AssertionResult fails_with(std::string_view part, const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(part) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the error was: " << error.what();
  }
  return testing::AssertionFailure() << "there was no error";
}

}  // namespace sluice::io
