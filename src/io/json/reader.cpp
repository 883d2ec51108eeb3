#include "io/json/reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/word_list.h"
#include "io/json/survey.h"
#include "io/textual/short_numbers.h"
#include "io/textual/text_file.h"

namespace sluice::io::json {
namespace {

using textual::Chunk;
using textual::Reading;

textual::Options parse_options(const textual::Arguments& arguments) {
  textual::Options options{.spelling = {.is_only_moments = true}};
  for (const auto& [name, value] : arguments) {
    const textual::Argument argument{"read_json", name, value};
    if (name == "format") {
      // The first byte tells.
      if (!WordList{"auto array newline_delimited unstructured"}.contains(value))
        argument.reject("'auto', 'array', 'newline_delimited' or 'unstructured'");
    } else if (!options.apply(argument)) {
      fail(ErrorKind::Unsupported,
           "read_json has no option \"{}\"; it takes dateformat, timestampformat, encoding and "
           "all_varchar",
           name);
    }
  }
  return options;
}

Document find_records(std::string_view text, const textual::Spelling& spelling) {
  const size_t first = past_spaces(text, textual::past_byte_order_mark(text));
  const bool is_array = text.substr(first).starts_with('[');
  const size_t begin = is_array ? past_spaces(text, first + 1) : first;
  if (begin == text.size() || (is_array && text[begin] == ']'))
    fail(ErrorKind::File, "it has no records, and so no columns");
  return {text, begin, is_array, spelling};
}

class JsonFile final : public textual::TextFile {
 public:
  JsonFile(Bytes bytes, textual::Options options, const textual::Crew& crew)
      : TextFile(textual::to_utf8(std::move(bytes), options.encoding)),
        options_(std::move(options)),
        document_(find_records(text(), options_.spelling)) {
    Survey survey = survey_records(document_, releasing(crew));
    keys_ = std::move(survey.columns.keys);
    if (keys_.names().empty()) fail(ErrorKind::File, "its records have no keys");
    std::vector<textual::Kinds> kinds;
    for (const Values& values : survey.columns.values) kinds.push_back(values.kinds);
    readings_ = textual::settle(kinds, options_);
    Schema schema;
    for (size_t column = 0; column < kinds.size(); ++column) {
      if (readings_[column].doubt != 0) raise_doubt(column);
      const std::string& key = keys_.names()[column];
      Field& field = schema.emplace_back(
          Field{key.empty() ? fmt::format("column{}", column) : key, readings_[column].type});
      const std::optional<Shape> nested = survey.columns.values[column].nested;
      if (nested && !options_.all_varchar)
        field.unsupported = nested == Shape::List ? "LIST" : "STRUCT";
    }
    set_contents(std::move(schema), std::move(survey.chunks));
  }

 private:
  void raise_doubt(size_t column) const {
    const textual::Kinds doubt = readings_[column].doubt;
    Scanner scanner(text(), document_.begin, document_.is_array);
    for (std::vector<Member> record; scanner.position() < text().size() && scanner.next(record);) {
      for (const auto& [key, value] : record) {
        if (keys_.find(key, column) != column || (document_.kind_of(value) & doubt) == 0) continue;
        textual::raise(text(), {static_cast<size_t>(value.text.data() - text().data()),
                                textual::explain_doubt(doubt, keys_.names()[column],
                                                       unescape(value), "read_json")});
      }
    }
  }

  void store(const Token& value, const Reading& reading, Vector& values, size_t row) const {
    const std::string_view plain = value.escaped ? values.store(unescape(value)) : value.text;
    const Storage storage = values.type().storage();
    bool is_read = true;
    if (storage == Storage::Text) {
      values.values<std::string_view>()[row] = plain;
    } else if (storage == Storage::Real) {
      is_read = reading.read(plain, values.values<double>()[row]);
    } else if (i64& out = values.values<i64>()[row];
               value.shape != Shape::Number || !textual::read_short_integer(plain, text(), out)) {
      is_read = reading.read(plain, out);
    }
    if (is_read) values.set_state(row, State::Valid);
  }

  size_t read_chunk(const Chunk& chunk, std::span<const WantedColumn> columns,
                    std::span<Vector> values) const override {
    std::vector<Vector*> wanted(readings_.size());
    for (size_t at = 0; at < columns.size(); ++at) {
      values[at] = Vector::nulls(values[at].type(), chunk.rows);
      wanted[columns[at].index] = &values[at];
    }
    Scanner scanner(text(), chunk.begin, document_.is_array);
    std::vector<Member> record;
    size_t row = 0;
    for (; row < chunk.rows && scanner.next(record); ++row) {
      for (size_t column = SIZE_MAX; const auto& [key, value] : record) {
        const std::optional<size_t> found = keys_.find(key, column + 1);
        if (!found) return row;
        column = *found;
        if (wanted[column] != nullptr && value.shape != Shape::Null)
          store(value, readings_[column], *wanted[column], row);
      }
    }
    return row;
  }

  textual::Options options_;
  Document document_;
  Keys keys_;
  std::vector<Reading> readings_;
};

}  // namespace

std::unique_ptr<DataFile> open(Bytes bytes, const textual::Arguments& arguments,
                               const textual::Crew& crew) {
  return std::make_unique<JsonFile>(std::move(bytes), parse_options(arguments), crew);
}

bool looks_like_records(std::string_view bytes) {
  constexpr size_t kHeadBytes = 1024;
  std::string marks(bytes.substr(0, kHeadBytes));
  // Byte order marks go with what is not ASCII, and the zeros of UTF-16 with white space.
  std::erase_if(marks, [](char byte) { return static_cast<signed char>(byte) <= ' '; });
  return marks.starts_with("{\"") || marks.starts_with("[{") || marks.starts_with("[[") ||
         marks == "[]" || marks.starts_with("{}");
}

}  // namespace sluice::io::json
