// The first pass over the text: it checks every record, and finds the kinds under every key.
#pragma once

#include "io/json/keys.h"
#include "io/textual/chunks.h"
#include "io/textual/spelling.h"

namespace sluice::io::json {

struct Document {
  std::string_view text;
  size_t begin = 0;  // Of the first record.
  bool is_array = false;
  const textual::Spelling& spelling;

  [[nodiscard]] textual::Kinds kind_of(const Token& value) const;
};

// What the values under one key have been.
struct Values {
  textual::Kinds kinds = 0;
  std::optional<Shape> nested;
};

struct Columns {
  Keys keys;
  std::vector<Values> values;
};

struct Survey {
  Columns columns;
  std::vector<textual::Chunk> chunks;
};

// Throws on malformed text, naming the first line at fault.
[[nodiscard]] Survey survey_records(const Document& document, const textual::Crew& crew);

}  // namespace sluice::io::json
