#include <fmt/format.h>

#include <array>

#include "base/word_list.h"
#include "sql/binder/binder.h"
#include "sql/binder/statements/insertion.h"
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

struct CodecWords {
  io::Codec codec;
  WordList words;
  std::string_view extension;  // Of a text file. Empty if only Parquet has the codec.
};

constexpr auto kCodecs = std::to_array<CodecWords>({{io::Codec::Gzip, {"gzip"}, ".gz"},
                                                    {io::Codec::Zstd, {"zstd"}, ".zst"},
                                                    {io::Codec::None, {"none uncompressed"}},
                                                    {io::Codec::Snappy, {"snappy"}},
                                                    {io::Codec::Brotli, {"brotli"}},
                                                    {io::Codec::Lz4, {"lz4 lz4_raw"}}});

bool is_text_format(Format format) { return format != Format::Parquet && format != Format::Arrow; }

Format format_of(const syntax::Statement& copy, const std::string& path) {
  const size_t dot = path.rfind('.');
  const std::string extension = dot == std::string::npos ? "" : fold_name(path.substr(dot + 1));
  std::optional<Format> format;
  for (const auto& [name, value, items] : copy.options) {
    if (fold_name(name.text) != "format") continue;
    if (format) fail_at(ErrorKind::Binding, name.offset, "the option {} is given twice", name.text);
    format = format_named(fold_name(value.text));
    if (!format) refuse_at(name.offset, "the format " + value.text);
  }
  if (!format) format = format_named(extension);
  if (format) return *format;
  const auto partitions = [](const syntax::NamedArgument& option) { return !option.items.empty(); };
  if (std::ranges::any_of(copy.options, partitions)) return Format::Csv;
  fail_at(ErrorKind::Unsupported, copy.path.offset,
          "the extension of \"{}\" names no format; add (FORMAT csv), json, parquet or arrow",
          path);
}

void choose_partitions(const syntax::NamedArgument& option, const Schema& schema, CopyTo& target) {
  for (const syntax::NamedArgument& key : option.items) {
    target.partition_by.push_back(placed_at(key.name.offset, [&] {
      return place_of_column(key.name.text, schema, target.partition_by);
    }));
  }
  if (target.partition_by.size() == schema.size())
    fail_at(ErrorKind::Binding, option.name.offset,
            "PARTITION_BY must leave a column for the files");
}

std::string partition_file_name(const CopyTo& target) {
  const Format format =
      target.format.kind == Format::Spreadsheet ? Format::Csv : target.format.kind;
  const WordList words = std::ranges::find(kFormats, format, &FormatWords::format)->words;
  return fmt::format(
      "data_0.{}{}", words.text.substr(0, words.end_of_word(0)),
      is_text_format(format)
          ? std::ranges::find(kCodecs, target.format.codec, &CodecWords::codec)->extension
          : "");
}

void apply_option(const syntax::NamedArgument& option, CopyTo& target) {
  const std::string name = fold_name(option.name.text);
  const std::string value = fold_name(option.value.text);
  const bool is_true = WordList{"true 1"}.contains(value);
  const bool is_boolean = is_true || WordList{"false 0"}.contains(value);
  if (target.format.kind == Format::Json && name == "array" && is_boolean) {
    target.format.in_lines = !is_true;
    return;
  }
  if (name == "overwrite_or_ignore" && is_boolean) {
    target.may_overwrite = is_true;
    return;
  }
  for (const auto& [codec, words, extension] : kCodecs) {
    const bool suits = codec == io::Codec::None || target.format.kind == Format::Parquet ||
                       (is_text_format(target.format.kind) && !extension.empty());
    if (!WordList{"compression codec"}.contains(name) || !words.contains(value) || !suits) continue;
    target.format.codec = codec;
    return;
  }
  const bool is_csv =
      target.format.kind == Format::Csv || target.format.kind == Format::Spreadsheet;
  if (is_csv && name == "header" && is_boolean) {
    target.format.layout.has_header = is_true;
    return;
  }
  const std::string sign = value == R"(\t)" ? "\t" : value;
  if (is_csv && WordList{"delimiter delim sep"}.contains(name) &&
      WordList{", ; | \t"}.contains(sign)) {
    target.format.layout.delimiter = sign[0];
    return;
  }
  if (name == "format") return;
  refuse_at(option.name.offset,
            fmt::format("the option {} '{}' of COPY", upper_case(name), option.value.text));
}

}  // namespace

std::optional<io::Codec> codec_named(std::string_view word) {
  for (const CodecWords& known : kCodecs) {
    if (known.words.contains(word)) return known.codec;
  }
  return std::nullopt;
}

CopyTo bind_copy_target(const syntax::Statement& copy, const Schema& schema,
                        const BindContext& context) {
  CopyTo target{.path = constant_text(copy.path, context)};
  if (target.path.empty() || target.path.find('\0') != std::string::npos)
    fail_at(ErrorKind::Binding, copy.path.offset, "a path cannot be empty, or hold a NUL");
  if (target.path.find("://") != std::string::npos && !target.path.starts_with("opfs://"))
    refuse_at(copy.path.offset, "COPY to a URL");
  std::string plain_path = target.path;
  for (const auto& [codec, words, extension] : kCodecs) {
    if (extension.empty() || !fold_name(target.path).ends_with(extension)) continue;
    target.format.codec = codec;
    plain_path.resize(plain_path.size() - extension.size());
  }
  target.format.kind = format_of(copy, plain_path);
  if (target.format.codec != io::Codec::None && !is_text_format(target.format.kind))
    refuse_at(copy.path.offset, "COPY to a Parquet or Arrow file that is compressed as a whole");
  if (target.format.kind == Format::Parquet) target.format.codec = io::Codec::Snappy;
  target.format.in_lines = target.format.kind == Format::Json;
  for (const syntax::NamedArgument& option : copy.options)
    option.items.empty() ? apply_option(option, target) : choose_partitions(option, schema, target);
  target.file_name = partition_file_name(target);
  return target;
}

}  // namespace sluice::sql
