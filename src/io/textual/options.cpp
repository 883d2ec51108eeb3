#include "io/textual/options.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/word_list.h"
#include "storage/catalog.h"
#include "types/value_text.h"

namespace sluice::io::textual {
namespace {

// As in browsers, Latin-1 stands for the Windows encoding that extends it.
std::string encoding_named(std::string_view given) {
  std::string name = fold_name(given);
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_'; });
  if (WordList{"utf8 utf8sig ascii"}.contains(name)) return "";
  if (WordList{"utf16 utf16le"}.contains(name)) return "utf-16le";
  if (name == "utf16be") return "utf-16be";
  if (WordList{"windows1252 cp1252 latin1"}.contains(name)) return "windows-1252";
  return fold_name(given);
}

DateOrder order_named(const Argument& argument) {
  const std::string name = fold_name(argument.value);
  if (!WordList{"dmy mdy ymd"}.contains(name)) argument.reject("'dmy', 'mdy' or 'ymd'");
  return name == "dmy" ? DateOrder::Dmy : (name == "mdy" ? DateOrder::Mdy : DateOrder::Ymd);
}

Schema types_in(const Argument& argument) {
  Schema types;
  for (const auto& [name, spelled] : argument.items()) {
    const std::optional<Type> type = type_named(spelled);
    if (!type || (name.empty() && argument.name == "columns"))
      argument.reject("names with their types, such as {'zip': 'VARCHAR'}");
    types.push_back({name, *type});
  }
  return types;
}

}  // namespace

bool Argument::flag() const {
  const std::optional<i128> parsed = parse_integral(value, TypeId::Boolean);
  if (!parsed) reject("true or false");
  return *parsed != 0;
}

u64 Argument::line_count() const {
  const std::optional<i128> parsed = parse_integral(value, TypeId::UBigInt);
  if (!parsed) reject("a number of lines");
  return static_cast<u64>(*parsed);
}

std::vector<std::pair<std::string, std::string>> Argument::items() const {
  const auto parsed = nlohmann::ordered_json::parse(value, nullptr, /*allow_exceptions=*/false);
  std::vector<std::pair<std::string, std::string>> items;
  for (auto item = parsed.begin(); parsed.is_structured() && item != parsed.end(); ++item) {
    if (!item->is_string()) reject("made of texts");
    items.emplace_back(parsed.is_object() ? item.key() : "", item->get<std::string>());
  }
  if (items.empty()) reject("a list or a struct");
  return items;
}

void Argument::reject(std::string_view expected) const {
  fail(ErrorKind::Binding, "{}'s option \"{}\" must be {}, not '{}'", function, name, expected,
       value);
}

bool Options::apply(const Argument& argument) {
  const std::string_view name = argument.name;
  const std::string_view value = argument.value;
  if (name == "encoding") {
    encoding = encoding_named(value);
  } else if (name == "date_order") {
    spelling.date_order = order_named(argument);
  } else if (WordList{"columns types dtypes column_types"}.contains(name)) {
    if (!types.empty()) fail(ErrorKind::Binding, "{} takes columns or types, not both", function);
    types = types_in(argument);
    lists_every_column = name == "columns";
  } else if (name == "ignore_errors") {
    ignores_errors = argument.flag();
  } else if (name == "dateformat") {
    spelling.date_format.emplace(value, TimeFormat::Use::Read);
    if (spelling.date_format->finest_unit() > DatePart::Day)
      argument.reject("a format without a time, which timestampformat takes");
  } else if (name == "timestampformat") {
    spelling.timestamp_format.emplace(value, TimeFormat::Use::Read);
  } else if (name == "all_varchar") {
    all_varchar = argument.flag();
  } else if (name == "auto_detect") {
    // What options have not said is detected, whatever is asked.
    std::ignore = argument.flag();
  } else if (name == "sample_size") {
    // Types come from every row, whatever is asked.
    if (value != "-1") std::ignore = argument.line_count();
  } else if (name == "compression") {
    // The first bytes tell.
    if (!WordList{"auto auto_detect none uncompressed gzip zstd"}.contains(fold_name(value)))
      argument.reject("'auto', 'none', 'gzip' or 'zstd'");
  } else {
    return false;
  }
  return true;
}

std::optional<Type> Options::declared_type(std::string_view name, size_t place) const {
  if (place < types.size() && types[place].name.empty()) return types[place].type;
  for (const Field& field : types) {
    if (equal_ignoring_case(field.name, name)) return field.type;
  }
  return all_varchar ? std::optional<Type>(TypeId::Text) : std::nullopt;
}

}  // namespace sluice::io::textual
