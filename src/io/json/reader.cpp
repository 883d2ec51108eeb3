#include "io/json/reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/word_list.h"
#include "io/json/nested_reader.h"
#include "io/json/type_inference.h"
#include "io/names.h"
#include "io/textual/encoding.h"
#include "io/textual/short_numbers.h"

namespace sluice::io::json {
namespace {

using textual::Chunk;
using textual::Reading;

textual::Options parse_options(const textual::Arguments& arguments) {
  textual::Options options{.function = "read_json", .spelling = {.is_only_moments = true}};
  for (const auto& [name, value] : arguments) {
    const textual::Argument argument{options.function, name, value};
    if (name == "format") {
      // The first byte tells.
      if (!WordList{"auto array newline_delimited unstructured"}.contains(value))
        argument.reject("'auto', 'array', 'newline_delimited' or 'unstructured'");
    } else if (!options.apply(argument)) {
      fail(ErrorKind::Unsupported,
           "read_json has no option \"{}\"; it takes date_order, dateformat, timestampformat, "
           "encoding, "
           "all_varchar, types, columns, ignore_errors, filename and hive_partitioning",
           name);
    }
  }
  return options;
}

size_t past_spaces_in(const textual::Source& source, size_t at) {
  constexpr size_t kStepBytes = 1024;
  for (size_t step = kStepBytes; step == kStepBytes; at += step)
    step = past_spaces(source.read(at, kStepBytes).text, 0);
  return at;
}

Document find_records(const textual::Source& source, const textual::Options& options) {
  const size_t first =
      past_spaces_in(source, textual::past_byte_order_mark(source.read(0, 3).text));
  const bool is_array = source.read(first, 1).text == "[";
  size_t begin = is_array ? past_spaces_in(source, first + 1) : first;
  if (begin == source.size() || (is_array && source.read(begin, 1).text == "]")) {
    const bool is_all =
        begin == source.size() || past_spaces_in(source, begin + 1) == source.size();
    if (!is_all) raise(source, {begin, "this is not valid JSON: expected nothing after the array"});
    if (!options.lists_every_column) fail(ErrorKind::File, "it has no records, and so no columns");
    begin = source.size();
  }
  return {options, begin, is_array};
}

class JsonFile final : public textual::TextFile {
 public:
  JsonFile(textual::Source utf8, textual::Options options, const textual::Crew& crew)
      : TextFile(std::move(utf8)),
        options_(std::move(options)),
        document_(find_records(source_, options_)) {
    Inspection inspection = inspect_records(source_, document_, crew);
    keys_ = std::move(inspection.columns.keys);
    for (const Field& field : options_.lists_every_column ? options_.types : Schema())
      key_of_column_.push_back(keys_.find_or_add({field.name}, 0));
    for (size_t key = 0; key < keys_.names().size() && !options_.lists_every_column; ++key)
      key_of_column_.push_back(key);
    if (keys_.names().empty()) fail(ErrorKind::File, "it has no sound record with a key");
    inspection.columns.values.resize(keys_.names().size());
    set_contents(columns_of(inspection.columns.values), inspection.chunks, 0);
  }

  [[nodiscard]] bool has_optional_columns() const override { return true; }

 private:
  [[nodiscard]] const textual::Options& options() const override { return options_; }

  [[nodiscard]] std::vector<textual::InspectedColumn> columns_of(
      std::span<const Values> values) const {
    Schema schema;
    for (const size_t key : key_of_column_) {
      const std::string& name = keys_.names()[key];
      schema.push_back({name.empty() ? fmt::format("column{}", key) : name});
    }
    make_names_distinct(schema);
    std::vector<textual::InspectedColumn> columns;
    for (const Field& field : schema) {
      const auto& [evidence, nesting] = values[key_of_column_[columns.size()]];
      const std::optional<Type> declared = options_.declared_type(field.name, columns.size());
      columns.push_back({field.name, evidence, declared, nesting});
    }
    return columns;
  }

  // Where a key's values go.
  struct Target {
    Vector* values = nullptr;
    Reading reading;
    std::string_view name;
  };

  static void store(const Token& value, std::string_view text, const Target& target, size_t row) {
    const auto& [values, reading, name] = target;
    if (values->type().id >= TypeId::Json) {
      packed::Bytes item;
      put_value(item, value, reading, name);
      values->set_state(row, State::Valid);
      return packed::unpack(values->store(item), *values, row);
    }
    const std::string_view plain = value.escaped ? values->store(unescape(value)) : value.text;
    bool is_read = true;
    switch (values->type().storage()) {
      case Storage::Text: values->values<std::string_view>()[row] = plain; break;
      case Storage::Real: is_read = reading.read(plain, values->values<double>()[row]); break;
      case Storage::Wide: is_read = reading.read(plain, values->values<i128>()[row]); break;
      case Storage::Narrow:
        i64& out = values->values<i64>()[row];
        is_read = (reading.type.id == TypeId::BigInt && !value.escaped &&
                   textual::read_short_integer(plain, text, out)) ||
                  reading.read(plain, out);
    }
    is_read ? values->set_state(row, State::Valid) : textual::require_missing(plain, name, reading);
  }

  size_t read_chunk(std::string_view text, const Chunk& chunk,
                    std::span<const WantedColumn> columns,
                    std::span<Vector> values) const override {
    std::vector<Target> targets(keys_.names().size());
    for (size_t at = 0; at < columns.size(); ++at) {
      const size_t column = columns[at].index;
      values[at] = Vector::nulls(values[at].type(), chunk.rows);
      Target& target = targets[key_of_column_[column]];
      target = {&values[at], readings_[column], schema()[column].name};
      target.reading.decimal_mark = '.';  // Whatever a CSV file of the same glob has.
    }
    Records records(document_, text, 0, chunk.end - chunk.begin);
    size_t row = 0;
    for (const std::vector<Member>* record = nullptr; row < chunk.rows && (record = records.next());
         ++row) {
      for (size_t number = SIZE_MAX; const auto& [key, value] : *record) {
        const std::optional<size_t> found = keys_.find(key, number + 1);
        if (!found) return row;
        number = *found;
        if (targets[number].values != nullptr && value.shape != Shape::Null)
          store(value, text, targets[number], row);
      }
    }
    return row;
  }

  textual::Options options_;
  Document document_;
  Keys keys_;
  std::vector<size_t> key_of_column_;
};

}  // namespace

std::unique_ptr<textual::TextFile> open(textual::Source source, const textual::Arguments& arguments,
                                        const textual::Crew& crew) {
  textual::Options options = parse_options(arguments);
  source = textual::to_utf8(std::move(source), options.encoding);
  return std::make_unique<JsonFile>(std::move(source), std::move(options), crew);
}

bool looks_like_records(std::string_view bytes) {
  std::string marks(bytes);
  // Byte order marks go with what is not ASCII, and the zeros of UTF-16 with white space.
  std::erase_if(marks, [](char byte) { return static_cast<signed char>(byte) <= ' '; });
  return marks.starts_with("{\"") || marks.starts_with("[{") || marks.starts_with("[[") ||
         marks == "[]" || marks.starts_with("{}");
}

}  // namespace sluice::io::json
