#include "io/files/hive.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>

#include "base/error.h"
#include "io/textual/inference.h"
#include "text/utf8.h"
#include "types/text_cursor.h"

namespace sluice::io {
namespace {

// Each folder's value by its key, as the path spells them.
using Folders = std::map<std::string, std::string_view>;

std::string without_escapes(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const char* const digits = text.data() + at + 1;
    u8 byte = 0;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  if (text::find_invalid_utf8(plain))
    fail(ErrorKind::File, "a folder's name is not UTF-8; hive_partitioning = false ignores it");
  return plain;
}

Folders folders_in(std::string_view path) {
  Folders folders;
  for (size_t slash = 0; (slash = path.find('/')) != std::string_view::npos;
       path.remove_prefix(slash + 1)) {
    const std::string_view name = path.substr(0, slash);
    const size_t sign = name.find('=');
    if (sign == 0 || std::ranges::count(name, '=') != 1) continue;
    folders.emplace(without_escapes(name.substr(0, sign)), name.substr(sign + 1));
  }
  return folders;
}

// As in DuckDB, they are text unless all are spelled as whole numbers, as dates or as timestamps.
Vector values_of(const std::string& key, std::span<const Folders> all) {
  constexpr std::string_view kMissing = "__HIVE_DEFAULT_PARTITION__";
  const textual::Spelling spelling{.has_thousands = false, .has_missing_words = false};
  textual::InspectedColumn column;
  textual::Kinds& kinds = column.evidence.kinds;
  bool has_missing = false;
  for (const Folders& folders : all) {
    const std::string_view text = folders.at(key);
    const bool is_plain = !text.empty() && textual::trim(text) == text &&
                          text.find_first_not_of("0123456789-:. T") == std::string_view::npos;
    kinds |= is_plain ? spelling.kind_of(text) : textual::kWords;
    has_missing |= text == kMissing;
  }
  const textual::Reading reading = textual::infer({&column, 1}, spelling, {}).front();
  const bool is_typed =
      reading.type.id == TypeId::BigInt || (reading.origin && reading.origin->is_iso);
  Vector values = Vector::nulls(is_typed ? reading.type : TypeId::Text, all.size());
  for (size_t file = 0; file < all.size(); ++file) {
    const std::string_view text = all[file].at(key);
    // A writer has one name for a missing value, and DuckDB's has been NULL.
    if (has_missing ? text == kMissing : equal_ignoring_case(text, "null")) continue;
    if (!is_typed) {
      values.values<std::string_view>()[file] = values.store(without_escapes(text));
    } else if (!reading.read(text, values.values<i64>()[file])) {
      continue;
    }
    values.set_state(file, State::Valid);
  }
  return values;
}

}  // namespace

std::vector<PathColumn> find_path_columns(std::span<const FileStamp> files,
                                          std::optional<bool> is_wanted) {
  if (is_wanted == false) return {};
  std::vector<Folders> all;
  for (const FileStamp& file : files) {
    all.push_back(folders_in(file.path));
    const auto same_key = [](const auto& a, const auto& b) { return a.first == b.first; };
    if (std::ranges::equal(all.back(), all.front(), same_key)) continue;
    if (!is_wanted) return {};
    fail(ErrorKind::File, R"(the folders of "{}" name other columns than those of "{}")", file.path,
         files.front().path);
  }
  std::vector<PathColumn> columns;
  for (const auto& [key, value] : all.front()) columns.push_back({key, values_of(key, all)});
  return columns;
}

}  // namespace sluice::io
