#include "io/textual/options.h"

#include "base/error.h"
#include "base/word_list.h"
#include "table/catalog.h"
#include "table/value_text.h"

namespace sluice::io::textual {
namespace {

Encoding encoding_named(const Argument& argument) {
  std::string name = fold_name(argument.value);
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_'; });
  if (WordList{"utf8 utf8sig ascii"}.contains(name)) return Encoding::Detected;
  if (WordList{"utf16 utf16le"}.contains(name)) return Encoding::Utf16Little;
  if (name == "utf16be") return Encoding::Utf16Big;
  if (WordList{"windows1252 cp1252 latin1 iso88591"}.contains(name)) return Encoding::Windows1252;
  argument.reject("'utf-8', 'utf-16', 'utf-16be', 'windows-1252' or 'latin-1'");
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

void Argument::reject(std::string_view expected) const {
  fail(ErrorKind::Binding, "{}'s option \"{}\" must be {}, not '{}'", function, name, expected,
       value);
}

bool Options::apply(const Argument& argument) {
  const auto& [function, name, value] = argument;
  if (name == "encoding") {
    encoding = encoding_named(argument);
  } else if (name == "dateformat") {
    spelling.date_format.emplace(value, TimeFormat::Use::Read);
    if (spelling.date_format->finest_unit() > DatePart::Day)
      argument.reject("a format without a time, which timestampformat takes");
  } else if (name == "timestampformat") {
    spelling.timestamp_format.emplace(value, TimeFormat::Use::Read);
  } else if (name == "all_varchar") {
    all_varchar = argument.flag();
  } else if (name == "auto_detect") {
    if (!argument.flag()) fail(ErrorKind::Unsupported, "{} always detects the columns", function);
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

}  // namespace sluice::io::textual
