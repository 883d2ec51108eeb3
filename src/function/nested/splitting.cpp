// Functions that make a list or a struct of the parts of a text.
#include "function/nested/family.h"
#include "function/scalar/last_regex.h"
#include "text/utf8.h"

namespace sluice::nested {
namespace {

using scalar::LastRegex;

// `find(rest)` gives the first separator in it, or no data. An empty one parts two characters.
template <typename Find>
void split_by(Row& row, Find find) {
  Text rest = row.bytes(0);
  while (!rest.empty()) {
    const Text separator = find(rest);
    if (separator.data() == nullptr) break;
    auto size = static_cast<size_t>(separator.data() - rest.data());
    if (separator.empty() && size == 0) size = text::first_code_point(rest).bytes;
    if (separator.empty() && size == rest.size()) break;
    packed::put_text(row.out, rest.substr(0, size));
    rest.remove_prefix(size + separator.size());
  }
  packed::put_text(row.out, rest);
  row.give();
}

void split_text(Row& row) {
  if (!row.has(0)) return;
  split_by(row, [&row, separator = row.bytes(1)](Text rest) {
    const size_t at = row.has(1) ? rest.find(separator) : Text::npos;
    return at == Text::npos ? Text() : rest.substr(at, separator.size());
  });
}

// Null if the row has failed.
const text::RegexMatcher* regex_of_row(Row& row, LastRegex& last) {
  const text::RegexMatcher* const regex = last.of(row.bytes(1));
  if (regex == nullptr) {
    row.fail("{}", row.in.raises ? last.fault() : "");
  } else if (scalar::can_split(row.bytes(1))) {
    row.fail(R"(\C and \B may split a character, and are not supported here)");
    return nullptr;
  }
  return regex;
}

Vector split_by_regex(const KernelArgs& in) {
  LastRegex last(in);
  return for_rows(in, [&](Row& row) {
    if (!row.has(0) || !row.has(1)) return split_text(row);
    const text::RegexMatcher* const regex = regex_of_row(row, last);
    if (regex == nullptr) return;
    split_by(row, [&](Text rest) {
      Text found;
      return regex->find(rest, 0, {&found, 1}) ? found : Text();
    });
  });
}

Vector extract_all(const KernelArgs& in) {
  LastRegex last(in);
  return for_rows(in, [&](Row& row) {
    const text::RegexMatcher* const regex = regex_of_row(row, last);
    if (regex == nullptr) return;
    const Text whole = row.bytes(0).empty() ? "" : row.bytes(0);
    const i64 group = row.integer(2);
    std::vector<Text> found(static_cast<size_t>(std::clamp<i64>(group, 0, regex->groups())) + 1);
    for (size_t from = 0; group >= 0 && from <= whole.size() && regex->find(whole, from, found);) {
      if (group > regex->groups())
        return row.fail("the regular expression '{}' has no group {}", row.bytes(1), group);
      found.back().data() == nullptr ? static_cast<void>(row.out += kNull)
                                     : packed::put_text(row.out, found.back());
      const auto end = static_cast<size_t>(found[0].data() - whole.data()) + found[0].size();
      from = end != from
                 ? end
                 : end + (end < whole.size() ? text::first_code_point(whole.substr(end)).bytes : 1);
    }
    row.give();
  });
}

Operand bind_split(const FunctionCall& call) {
  std::vector<ExprPtr> args = {as_text(call.name, call.args[0]), as_text(call.name, call.args[1])};
  if (call.name == "regexp_extract_all")
    args.push_back(call.args.size() > 2 ? as_parameter(call.name, TypeId::Integer, call.args[2])
                                        : integer_of(TypeId::Integer, 0));
  if (call.name.find("regex") != Text::npos) {
    args.push_back(call.args.size() > args.size() ? as_text(call.name, call.args.back())
                                                  : text_of(""));
    check_regex_options(call.name, args.back(), false);
  }
  return {call.node(Type::list(TypeId::Text), std::move(args))};
}

// With a list of names, a match is a struct of its groups.
Operand bind_named_groups(const FunctionCall& call) {
  const std::optional<std::vector<ExprPtr>> given = constant_items(call.args[2].expr);
  if (!given || given->empty())
    fail(ErrorKind::Binding, "the names of the groups must be a constant list");
  std::vector<Operand> args(call.args.begin(), call.args.end());
  std::vector<ExprPtr> groups;
  std::vector<std::string> names;
  for (const ExprPtr& name : *given) {
    names.emplace_back(constant_text(as_text(call.name, {name})).value_or(""));
    if (names.back().empty())
      fail(ErrorKind::Binding, "the name of a group cannot be empty or NULL");
    args[2] = {integer_of(TypeId::Integer, names.size())};
    groups.push_back(bind_scalar_call(call.name, args).expr);
  }
  if (call.name == "regexp_extract") return {unless_null(groups[0], struct_of(groups, names))};
  const Type match = struct_of(std::vector(names.size(), text_of("")), names)->type;
  std::vector<Operand> lists;
  for (const ExprPtr& group : groups) lists.push_back({group});
  return {
      unless_null(groups[0], relabel(Type::list(match), bind_scalar_call("list_zip", lists).expr))};
}

constexpr auto kSplittingList = std::to_array<ScalarFunction>({
    lenient({.names = {"string_split str_split split string_to_array"},
             .arity = {2},
             .bind = bind_split,
             .kernel = each<split_text>}),
    lenient({.names = {"string_split_regex str_split_regex regexp_split_to_array"},
             .arity = {2, 3},
             .bind = bind_split,
             .kernel = split_by_regex,
             .explains_itself = true}),
    strict({.names = {"regexp_extract_all"},
            .arity = {2, 4},
            .bind = bind_split,
            .kernel = extract_all,
            .explains_itself = true}),
    {.overloads = {"regexp_extract regexp_extract_all"},
     .over = TypeId::List,
     .arity = {3, 4},
     .bind = bind_named_groups},
});

}  // namespace

constinit const Family kSplitting = kSplittingList;

}  // namespace sluice::nested
