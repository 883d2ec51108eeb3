#include "io/json/type_inference.h"

#include <fmt/format.h>

#include <span>
#include <utility>

#include "base/word_list.h"
#include "io/textual/numbers.h"
#include "io/textual/reading.h"
#include "io/textual/short_numbers.h"
#include "types/type.h"

namespace sluice::io::json {
namespace {

using textual::Fault;
using textual::Kinds;

struct Findings {
  textual::Chunk chunk;
  Columns columns;
  std::optional<Fault> fault;
};

// JSON has one way to write a number, so none shows a decimal mark or leaves it in doubt.
void add_number(std::string_view number, std::string_view text, textual::Evidence& evidence) {
  using namespace textual;
  Kinds kinds = short_number_kind(number, text);
  if (kinds == 0) kinds = number_kind(number);
  if (kinds == 0) kinds = kIdentifier;  // Too large for a DOUBLE.
  if ((kinds & kPointInDoubt) != 0) kinds |= kReal;
  evidence.add(number, (kinds & ~kPointInDoubt & ~kPointMark) | kOtherDate | kOtherTimestamp);
}

void add_value(const Token& value, std::string_view text, const textual::Spelling& spelling,
               textual::Evidence& evidence) {
  using namespace textual;
  if (value.shape == Shape::Null) return;
  if (value.shape == Shape::Number) return add_number(value.text, text, evidence);
  // An empty string is a value. COPY escapes the first letter of text that would pass for a date.
  if (value.shape != Shape::String || value.text.empty() || value.text.starts_with("\\u")) {
    evidence.kinds |=
        value.shape == Shape::Boolean ? kBoolean | kOtherDate | kOtherTimestamp : kOnlyText;
  } else if (!is_digit(value.text[0]) && WordList{"NaN Infinity -Infinity"}.contains(value.text)) {
    evidence.kinds |= kNonFinite | kOtherDate | kOtherTimestamp;
  } else {
    const std::string unescaped = value.escaped ? unescape(value) : "";
    const std::string_view plain = value.escaped ? unescaped : value.text;
    evidence.add(plain, spelling.kind_of(plain, &evidence.layout));
  }
}

void add_nested(const Token& value, std::string_view text, const textual::Spelling& spelling,
                textual::Nesting& nesting) {
  if (value.shape < Shape::List) {
    nesting.has_scalars |= value.shape != Shape::Null;
    if (!spelling.is_text(nesting.evidence.kinds))
      add_value(value, text, spelling, nesting.evidence);
    return;
  }
  const bool is_array = value.shape == Shape::List;
  (is_array ? nesting.has_arrays : nesting.has_objects) = true;
  std::vector<Member> children;
  list_children(value, children);
  for (size_t place = 0; const auto& [key, child] : children)
    add_nested(child, text, spelling,
               is_array ? nesting.item()
                        : nesting.member(key.escaped ? unescape(key) : key.text, place++));
}

// `last_rows` has, for each column, the last row with its key. The first row is 1.
std::optional<Fault> inspect_record(const Document& document, std::string_view text,
                                    std::span<const Member> record, Findings& found,
                                    std::vector<size_t>& last_rows) {
  auto& [keys, columns] = found.columns;
  const size_t row = ++found.chunk.rows;
  for (size_t column = SIZE_MAX; const auto& [key, value] : record) {
    const auto offset = static_cast<size_t>(key.text.data() - text.data());
    column = keys.find_or_add(key, column + 1);
    if (column == kMostColumns) return textual::too_many_columns(offset);
    if (column == columns.size()) {
      columns.emplace_back();
      last_rows.push_back(0);
    }
    if (std::exchange(last_rows[column], row) == row)
      return Fault{offset, fmt::format("a record has the key \"{}\" twice", keys.names()[column])};
    Values& values = columns[column];
    const textual::Spelling& spelling = document.options.spelling;
    values.nesting.has_scalars |= value.shape != Shape::Null && value.shape < Shape::List;
    if (value.shape >= Shape::List) add_nested(value, text, spelling, values.nesting);
    if (!spelling.is_text(values.evidence.kinds)) add_value(value, text, spelling, values.evidence);
  }
  return std::nullopt;
}

Findings inspect_excerpt(const Document& document, std::string_view text, size_t begin,
                         size_t limit) {
  Findings found{.chunk = {begin, begin}};
  Records records(document, text, begin, limit);
  std::vector<size_t> last_rows;
  for (const std::vector<Member>* record = nullptr; !found.fault && (record = records.next());)
    found.fault = inspect_record(document, text, *record, found, last_rows);
  if (!found.fault) found.fault = records.scanner().fault();
  found.chunk.end = records.scanner().position();
  found.chunk.reach = records.reach();
  found.chunk.faulty_rows = records.left_out();
  if (document.options.ignores_errors) return found;
  // UTF-16 stops the scanner just before its first NUL.
  const size_t end = std::min(
      text.size(), found.chunk.end + (text.substr(found.chunk.end).starts_with('\0') ? 1 : 0));
  if (auto invalid = textual::find_invalid_byte(text, begin, end, "read_json"))
    found.fault = std::move(invalid);
  return found;
}

// A brace that follows a closing one, with a comma between them in an array.
size_t guess_record_start(const Document& document, std::string_view text, size_t from,
                          size_t limit) {
  text = text.substr(0, limit);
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

void merge(Columns& all, const Findings& found, const textual::Source& source) {
  for (size_t own = 0; own < found.columns.values.size(); ++own) {
    const size_t column = all.keys.find_or_add({found.columns.keys.names()[own]}, own);
    if (column == kMostColumns) raise(source, textual::too_many_columns(found.chunk.begin));
    if (column == all.values.size()) all.values.emplace_back();
    const Values& values = found.columns.values[own];
    all.values[column].evidence.merge(values.evidence);
    all.values[column].nesting.merge(values.nesting);
  }
}

}  // namespace

bool Records::has_sound_values(size_t start) const {
  const textual::Options& options = document_.options;
  return !textual::find_invalid_byte(text_, start, scanner_.position(), {}) &&
         std::ranges::all_of(record_, [&](const Member& member) {
           const std::optional<Type> type = options.declared_type(unescape(member.key), SIZE_MAX);
           return !type || textual::can_be(*type, unescape(member.value), options.spelling);
         });
}

const std::vector<Member>* Records::next() {
  const bool ignores_errors = document_.options.ignores_errors;
  for (; scanner_.position() < limit_; ++left_out_) {
    const size_t start = scanner_.position();
    if (scanner_.next(record_)) {
      if (!ignores_errors || has_sound_values(start)) return &record_;
      continue;
    }
    // Within an array, nothing shows where the next record starts.
    if (!ignores_errors || document_.is_array) break;
    reach_ = reach();
    scanner_.recover(start);
  }
  return nullptr;
}

Inspection inspect_records(const textual::Source& source, const Document& document,
                           const textual::Crew& crew) {
  Inspection inspection;
  inspection.chunks = textual::inspect_chunks(
      source, document.begin, crew, std::bind_front(guess_record_start, std::cref(document)),
      std::bind_front(inspect_excerpt, std::cref(document)),
      [&](const Findings& found) { merge(inspection.columns, found, source); });
  return inspection;
}

}  // namespace sluice::io::json
