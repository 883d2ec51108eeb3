#include <fmt/format.h>

#include <array>

#include "base/word_list.h"
#include "sql/binder/binder.h"
#include "sql/diagnostics.h"
#include "sql/parser/token_stream.h"

namespace sluice::sql {
namespace {

struct FormatWords {
  Format format;
  WordList words;  // As an extension, or after FORMAT.
};

constexpr std::array kFormats = {
    FormatWords{Format::Csv, {"csv"}}, FormatWords{Format::Json, {"json jsonl ndjson"}},
    FormatWords{Format::Arrow, {"arrow feather ipc"}}, FormatWords{Format::Parquet, {"parquet"}},
    FormatWords{Format::Spreadsheet, {"spreadsheet"}}};

std::optional<Format> format_named(std::string_view word) {
  for (const auto& [format, words] : kFormats) {
    if (words.contains(word)) return format;
  }
  return std::nullopt;
}

Format format_of(const syntax::Statement& copy, const std::string& path) {
  const size_t dot = path.rfind('.');
  const std::string extension = dot == std::string::npos ? "" : fold_name(path.substr(dot + 1));
  if (WordList{"gz zst"}.contains(extension))
    refuse_at(copy.path.offset, "COPY to a compressed file");
  std::optional<Format> format;
  for (const auto& [name, value, items] : copy.options) {
    if (fold_name(name.text) != "format") continue;
    if (format) fail_at(ErrorKind::Binding, name.offset, "the option {} is given twice", name.text);
    format = format_named(fold_name(value.text));
    if (!format) refuse_at(name.offset, "the format " + value.text);
  }
  if (!format) format = format_named(extension);
  if (format) return *format;
  fail_at(ErrorKind::Unsupported, copy.path.offset,
          "the extension of \"{}\" names no format; add (FORMAT csv), json, parquet or arrow",
          path);
}

// Most options are accepted only with the value that says what is written anyway.
void apply_option(const syntax::NamedArgument& option, CopyTo& target) {
  const std::string name = fold_name(option.name.text);
  const std::string value = fold_name(option.value.text);
  const bool is_true = WordList{"true 1"}.contains(value);
  if (target.format == Format::Json && name == "array" &&
      (is_true || WordList{"false 0"}.contains(value))) {
    target.in_lines = !is_true;
    return;
  }
  const bool is_csv = target.format == Format::Csv || target.format == Format::Spreadsheet;
  const bool is_usual_csv = (name == "header" && is_true) ||
                            (WordList{"delimiter delim sep"}.contains(name) && value == ",");
  const bool is_usual_parquet = WordList{"compression codec"}.contains(name) && value == "snappy";
  if (name == "format" || (is_csv && is_usual_csv) ||
      (target.format == Format::Parquet && is_usual_parquet)) {
    return;
  }
  refuse_at(option.name.offset,
            fmt::format("the option {} '{}' of COPY", upper_case(name), option.value.text));
}

}  // namespace

CopyTo bind_copy_target(const syntax::Statement& copy, const BindContext& context) {
  CopyTo target{.path = constant_text(copy.path, context)};
  if (target.path.empty() || target.path.find('\0') != std::string::npos)
    fail_at(ErrorKind::Binding, copy.path.offset, "a path cannot be empty, or hold a NUL");
  if (target.path.find("://") != std::string::npos) refuse_at(copy.path.offset, "COPY to a URL");
  target.format = format_of(copy, target.path);
  target.in_lines = target.format == Format::Json;
  for (const syntax::NamedArgument& option : copy.options) apply_option(option, target);
  return target;
}

}  // namespace sluice::sql
