#include "cli/completion.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "base/word_list.h"
#include "function/registry.h"
#include "text/characters.h"
#include "types/keywords.h"
#include "types/text_cursor.h"

namespace sluice::cli {
namespace {

bool is_word_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || is_digit(byte) ||
         byte == '_' || static_cast<u8>(byte) >= 0x80;
}

std::string_view last_word(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && is_word_byte(text[start - 1])) --start;
  return text.substr(start);
}

// With its opening quote, if it has one. Nothing inside a string.
std::optional<std::string_view> last_name(std::string_view text) {
  size_t open = std::string_view::npos;
  for (size_t at = 0; at < text.size(); ++at) {
    if (open == std::string_view::npos) {
      if (text[at] == '"' || text[at] == '\'') open = at;
    } else if (text[at] == text[open]) {
      open = std::string_view::npos;
    }
  }
  if (open == std::string_view::npos) return last_word(text);
  return text[open] == '"' ? std::optional(text.substr(open)) : std::nullopt;
}

bool expects_table(std::string_view before) {
  constexpr WordList kBeforeTables{"from join into table view describe desc summarize copy"};
  const std::string_view trimmed = before.substr(0, before.find_last_not_of(" \t\n") + 1);
  return kBeforeTables.contains(fold_name(last_word(trimmed)));
}

bool mentions(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    const bool starts_word = at == 0 || !is_word_byte(text[at - 1]);
    if (starts_word && (end == text.size() || !is_word_byte(text[end]))) return true;
  }
  return false;
}

std::vector<std::string> columns_in_reach(std::string_view text, const Catalog& catalog) {
  const std::string folded = fold_name(text);
  std::vector<std::string> tables = catalog.names();
  const auto is_named = [&](const std::string& name) { return mentions(folded, fold_name(name)); };
  if (std::ranges::any_of(tables, is_named)) std::erase_if(tables, std::not_fn(is_named));
  std::vector<std::string> columns;
  for (const std::string& table : tables) {
    const View* const view = catalog.find_view(table);
    for (const Field& field : view != nullptr ? view->first_schema : catalog.find(table)->schema())
      columns.push_back(field.name);
  }
  return columns;
}

bool needs_quotes(std::string_view name) {
  return name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_word_byte) ||
         classify_word(fold_name(name)) == Keyword::Reserved;
}

std::string in_quotes(std::string_view name) {
  std::string quoted = "\"";
  for (const char byte : name) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

// It ends between two characters.
std::string shared_start(const std::vector<std::string>& names) {
  const std::string first = fold_name(names.front());
  size_t length = first.size();
  for (const std::string& name : names) {
    const std::string other = fold_name(name);
    length = std::min<size_t>(length, std::ranges::mismatch(first, other).in1 - first.begin());
  }
  while (length > 0 && text::is_continuation(first[length])) --length;
  return names.front().substr(0, length);
}

}  // namespace

Completion complete_name(std::string_view text, size_t cursor, const Catalog& catalog) {
  const std::optional<std::string_view> typed = last_name(text.substr(0, cursor));
  if (!typed) return {};
  const bool is_quoted = typed->starts_with('"');
  const std::string start = fold_name(typed->substr(is_quoted ? 1 : 0));
  const bool wants_table = expects_table(text.substr(0, cursor - typed->size()));
  std::set<std::string> names;
  const auto offer = [&](const std::vector<std::string>& known) {
    for (const std::string& name : known) {
      if (fold_name(name).starts_with(start))
        names.insert(is_quoted || needs_quotes(name) ? in_quotes(name) : name);
    }
  };
  if (!wants_table) offer(columns_in_reach(text, catalog));
  if (names.empty()) offer(catalog.names());
  if (names.empty() && !wants_table && !is_quoted && !start.empty()) {
    for (const std::string_view name : function_names()) {
      if (name.starts_with(start)) names.emplace(name);
    }
  }

  Completion completion{*typed, {names.begin(), names.end()}};
  if (!names.empty()) completion.replacement = shared_start(completion.names);
  if (completion.replacement.size() < typed->size()) completion.replacement = *typed;
  return completion;
}

}  // namespace sluice::cli
