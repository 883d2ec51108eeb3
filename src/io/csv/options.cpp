#include "io/csv/options.h"

#include "base/error.h"
#include "table/value_text.h"

namespace sluice::io::csv {
namespace {

[[noreturn]] void reject(std::string_view name, std::string_view value, std::string_view expected) {
  fail(ErrorKind::Binding, "read_csv's option \"{}\" must be {}, not '{}'", name, expected, value);
}

char character(std::string_view name, std::string_view value) {
  if (value == "\\t") return '\t';
  if (value.size() != 1 || value == "\n" || value == "\r") {
    reject(name, value, "one ASCII character other than a line end");
  }
  return value.front();
}

std::optional<char> character_or_none(std::string_view name, std::string_view value) {
  if (value.empty()) return std::nullopt;
  return character(name, value);
}

bool flag(std::string_view name, std::string_view value) {
  const std::optional<i128> parsed = parse_integral(value, TypeId::Boolean);
  if (!parsed) reject(name, value, "true or false");
  return *parsed != 0;
}

u64 line_count(std::string_view name, std::string_view value) {
  const std::optional<i128> parsed = parse_integral(value, TypeId::UBigInt);
  if (!parsed) reject(name, value, "a number of lines");
  return static_cast<u64>(*parsed);
}

void apply(Options& options, std::string_view name, std::string_view value) {
  if (name == "delim" || name == "sep") {
    if (options.delimiter) fail(ErrorKind::Binding, "read_csv takes delim or sep, not both");
    options.delimiter = character(name, value);
  } else if (name == "header") {
    options.header = flag(name, value);
  } else if (name == "quote") {
    options.quote = character_or_none(name, value);
  } else if (name == "escape") {
    options.escape = character_or_none(name, value);
  } else if (name == "nullstr") {
    options.null_text = value;
  } else if (name == "skip") {
    options.skip = line_count(name, value);
  } else if (name == "all_varchar") {
    options.all_varchar = flag(name, value);
  } else if (name == "auto_detect") {
    if (!flag(name, value)) fail(ErrorKind::Unsupported, "read_csv always detects the columns");
  } else if (name == "sample_size") {
    // Types come from every row, whatever is asked.
    if (value != "-1") line_count(name, value);
  } else {
    fail(ErrorKind::Unsupported,
         "read_csv has no option \"{}\"; it takes delim, sep, header, quote, escape, nullstr, skip "
         "and all_varchar",
         name);
  }
}

}  // namespace

Options parse_options(const std::map<std::string, std::string>& arguments) {
  Options options;
  for (const auto& [name, value] : arguments) apply(options, name, value);
  if (options.escape == options.quote) options.escape.reset();
  if (options.delimiter &&
      (options.delimiter == options.quote || options.delimiter == options.escape)) {
    fail(ErrorKind::Binding, "read_csv's delimiter must differ from its quote and escape");
  }
  return options;
}

}  // namespace sluice::io::csv
