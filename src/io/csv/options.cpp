#include "io/csv/options.h"

#include "base/error.h"

namespace sluice::io::csv {
namespace {

using textual::Argument;

char character(const Argument& argument) {
  if (argument.value == "\\t") return '\t';
  const char first = argument.value.size() == 1 ? argument.value.front() : '\n';
  if (first == '\n' || first == '\r' || static_cast<u8>(first) > 0x7f)
    argument.reject("one ASCII character other than a line end");
  return first;
}

std::optional<char> character_or_none(const Argument& argument) {
  if (argument.value.empty()) return std::nullopt;
  return character(argument);
}

void set_decimal_mark(textual::Spelling& spelling, char mark) {
  if (spelling.decimal_mark.value_or(mark) != mark)
    fail(ErrorKind::Binding, "read_csv's thousands must differ from its decimal_separator");
  spelling.decimal_mark = mark;
}

void set_thousands(textual::Spelling& spelling, const Argument& argument) {
  const std::string_view value = argument.value;
  if (value == "," || value == ".") {
    set_decimal_mark(spelling, value == "," ? '.' : ',');
  } else if (!value.empty() && value != " " && value != "'") {
    argument.reject("a comma, a point, a space, an apostrophe or empty");
  }
  spelling.has_thousands = !value.empty();
}

void apply(Options& options, const Argument& argument) {
  const auto& [function, name, value] = argument;
  if (name == "delim" || name == "sep") {
    if (options.delimiter) fail(ErrorKind::Binding, "read_csv takes delim or sep, not both");
    options.delimiter = character(argument);
  } else if (name == "header") {
    options.header = argument.flag();
  } else if (name == "quote") {
    options.quote = character_or_none(argument);
  } else if (name == "escape") {
    options.escape = character_or_none(argument);
  } else if (name == "comment") {
    options.comment = character_or_none(argument);
  } else if (name == "nullstr") {
    options.null_text = value;
    options.spelling.has_missing_words = false;
  } else if (name == "skip") {
    options.skip = argument.line_count();
  } else if (name == "skip_footer") {
    options.skip_footer = argument.line_count();
  } else if (name == "skip_empty_rows") {
    options.skip_empty_rows = argument.flag();
  } else if (name == "null_padding") {
    options.pads_with_nulls = argument.flag();
  } else if (name == "names" || name == "column_names") {
    for (auto& item : argument.items()) options.names.push_back(std::move(item.second));
  } else if (name == "decimal_separator") {
    if (value != "." && value != ",") argument.reject("'.' or ','");
    set_decimal_mark(options.spelling, value.front());
  } else if (name == "thousands") {
    set_thousands(options.spelling, argument);
  } else if (!options.apply(argument)) {
    fail(ErrorKind::Unsupported,
         "read_csv has no option \"{}\"; it takes delim, sep, header, quote, escape, comment, "
         "nullstr, skip, skip_footer, skip_empty_rows, decimal_separator, thousands, date_order, "
         "dateformat, timestampformat, encoding, all_varchar, names, types, columns, null_padding, "
         "ignore_errors, union_by_name, filename and hive_partitioning",
         name);
  }
}

}  // namespace

Options parse_options(const textual::Arguments& arguments) {
  Options options;
  options.function = "read_csv";
  for (const auto& [name, value] : arguments) apply(options, {options.function, name, value});
  if (options.lists_every_column) {
    if (!options.names.empty())
      fail(ErrorKind::Binding, "read_csv takes columns or names, not both");
    for (const Field& field : options.types) options.names.push_back(field.name);
  }
  if (options.escape == options.quote) options.escape.reset();
  if (options.delimiter &&
      (options.delimiter == options.quote || options.delimiter == options.escape)) {
    fail(ErrorKind::Binding, "read_csv's delimiter must differ from its quote and escape");
  }
  return options;
}

}  // namespace sluice::io::csv
