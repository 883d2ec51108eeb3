#include "io/json/survey.h"

#include <fmt/format.h>

#include <span>
#include <utility>

#include "io/textual/numbers.h"
#include "io/textual/short_numbers.h"
#include "table/type.h"

namespace sluice::io::json {
namespace {

using textual::Fault;
using textual::Kinds;

struct Findings {
  textual::Chunk chunk;
  Columns columns;
  std::optional<Fault> fault;
};

// `last_rows` has, for each column, the last row with its key. The first row is 1.
std::optional<Fault> survey_record(const Document& document, std::span<const Member> record,
                                   Findings& found, std::vector<size_t>& last_rows) {
  auto& [keys, columns] = found.columns;
  const size_t row = ++found.chunk.rows;
  for (size_t column = SIZE_MAX; const auto& [key, value] : record) {
    const auto offset = static_cast<size_t>(key.text.data() - document.text.data());
    column = keys.find_or_add(key, column + 1);
    if (column == kMostColumns) return textual::too_many_columns(offset);
    if (column == columns.size()) {
      columns.emplace_back();
      last_rows.push_back(0);
    }
    if (std::exchange(last_rows[column], row) == row)
      return Fault{offset, fmt::format("a record has the key \"{}\" twice", keys.names()[column])};
    Values& values = columns[column];
    if (value.shape >= Shape::List) values.nested = value.shape;
    if (!document.spelling.is_text(values.kinds)) values.kinds |= document.kind_of(value);
  }
  return std::nullopt;
}

Findings survey_chunk(const Document& document, size_t begin, size_t limit) {
  Findings found{.chunk = {begin, begin}};
  Scanner scanner(document.text, begin, document.is_array);
  std::vector<Member> record;
  std::vector<size_t> last_rows;
  while (scanner.position() < limit && !found.fault) {
    found.fault =
        scanner.next(record) ? survey_record(document, record, found, last_rows) : scanner.fault();
  }
  found.chunk.end = scanner.position();
  if (auto invalid = textual::find_invalid_byte(document.text, begin, found.chunk.end, "read_json"))
    found.fault = std::move(invalid);
  return found;
}

// A brace that follows a closing one, with a comma between them in an array.
size_t guess_record_start(const Document& document, size_t from, size_t limit) {
  const std::string_view text = document.text.substr(0, limit);
  const auto before = [&](size_t at) {
    return at == 0 || at > limit ? 0 : text.find_last_not_of(" \t\r\n", at - 1);
  };
  for (size_t at = from; (at = text.find('{', at)) != std::string_view::npos; ++at) {
    size_t last = before(at);
    if (document.is_array && last < limit && text[last] == ',') last = before(last);
    if (last < limit && text[last] == '}') return at;
  }
  return limit;
}

void merge(Columns& all, const Findings& found, std::string_view text) {
  for (size_t own = 0; own < found.columns.values.size(); ++own) {
    const size_t column = all.keys.find_or_add({found.columns.keys.names()[own]}, own);
    if (column == kMostColumns) textual::raise(text, textual::too_many_columns(found.chunk.begin));
    if (column == all.values.size()) all.values.emplace_back();
    const Values& values = found.columns.values[own];
    all.values[column].kinds |= values.kinds;
    if (values.nested) all.values[column].nested = values.nested;
  }
}

}  // namespace

Kinds Document::kind_of(const Token& value) const {
  using namespace textual;
  const Kinds no_format = kOtherDate | kOtherTimestamp;
  if (value.shape == Shape::Null) return 0;
  if (value.shape == Shape::Boolean) return kBoolean | no_format;
  if (value.shape == Shape::Number) {
    Kinds kinds = short_number_kind(value.text, text);
    if (kinds == 0) kinds = number_kind(value.text);
    if (kinds == 0) kinds = kIdentifier;  // Too large for a DOUBLE.
    return ((kinds & kPointInDoubt) != 0 ? kReal : kinds) | no_format;
  }
  // An empty string is a value, so it makes a column of dates text.
  if (value.text.empty() || value.shape != Shape::String) return kWords | no_format;
  return value.escaped ? spelling.kind_of(unescape(value)) : spelling.kind_of(value.text);
}

Survey survey_records(const Document& document, const textual::Crew& crew) {
  Survey survey;
  survey.chunks = textual::survey_chunks(
      document.text, document.begin, crew,
      [&](size_t from, size_t limit) { return guess_record_start(document, from, limit); },
      [&](size_t start, size_t limit) { return survey_chunk(document, start, limit); },
      [&](const Findings& found) { merge(survey.columns, found, document.text); });
  return survey;
}

}  // namespace sluice::io::json
