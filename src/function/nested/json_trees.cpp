// Functions that walk the whole of a JSON value.
#include "function/nested/family.h"
#include "io/json/value_text.h"

namespace sluice::nested {
namespace {

using io::json::append_minified;
using io::json::Member;
using io::json::Shape;
using io::json::Token;

std::optional<Token> tree_in(Row& row, size_t arg) {
  const std::optional<Token> whole = io::json::read_whole(row.bytes(arg));
  if (!whole) row.fail("{}", row.in.raises ? io::json::fault_in(row.bytes(arg)) : "");
  return whole;
}

std::vector<Member> members_of(const Token& value) {
  std::vector<Member> members;
  if (value.shape >= Shape::List) io::json::list_children(value, members);
  return members;
}

std::string minified(const Token& value) {
  std::string text;
  append_minified(text, value);
  return text;
}

// Null if there is none.
const Token* value_of_key(std::span<const Member> members, const Token& key) {
  const auto found = std::ranges::find(members, unescape(key),
                                       [](const Member& member) { return unescape(member.key); });
  return found == members.end() ? nullptr : &found->value;
}

// Whether the whole has at least the part's items or keys, at every level.
bool covers(const Token& whole, const Token& part) {
  if (whole.shape != part.shape) return false;
  if (whole.shape < Shape::List) return minified(whole) == minified(part);
  const std::vector<Member> own = members_of(whole);
  return std::ranges::all_of(members_of(part), [&](const Member& wanted) {
    const auto has_it = [&](const Member& item) { return covers(item.value, wanted.value); };
    if (whole.shape == Shape::List) return std::ranges::any_of(own, has_it);
    const Token* const value = value_of_key(own, wanted.key);
    return value != nullptr && covers(*value, wanted.value);
  });
}

bool covers_anywhere(const Token& whole, const Token& part) {
  const auto has_it = [&](const Member& child) { return covers_anywhere(child.value, part); };
  return covers(whole, part) || std::ranges::any_of(members_of(whole), has_it);
}

void json_contains(Row& row) {
  const std::optional<Token> whole = tree_in(row, 0);
  const std::optional<Token> part = tree_in(row, 1);
  if (whole && part) row.give_integer(covers_anywhere(*whole, *part));
}

// As RFC 7386 has it. The patch's keys come last.
void append_patched(std::string& out, const Token* original, const Token& patch) {
  if (patch.shape != Shape::Struct) return append_minified(out, patch);
  const bool has_keys = original != nullptr && original->shape == Shape::Struct;
  const std::vector<Member> old = has_keys ? members_of(*original) : std::vector<Member>();
  const std::vector<Member> changes = members_of(patch);
  const size_t start = (out += '{').size();
  const auto append_key = [&](const Token& key) {
    if (out.size() != start) out += ',';
    append_minified(out, key);
    out += ':';
  };
  for (const auto& [key, value] : old) {
    if (value_of_key(changes, key) != nullptr) continue;
    append_key(key);
    append_minified(out, value);
  }
  for (const auto& [key, value] : changes) {
    if (value.shape == Shape::Null) continue;
    append_key(key);
    append_patched(out, value_of_key(old, key), value);
  }
  out += '}';
}

void merge_patch(Row& row) {
  const std::optional<Token> original = row.has(0) ? tree_in(row, 0) : Token();
  const std::optional<Token> patch = row.has(1) ? tree_in(row, 1) : std::nullopt;
  if (!original || !patch) return;
  std::string text;
  // As in DuckDB, a patch of anything but an object keeps its nulls.
  original->shape == Shape::Struct ? append_patched(text, &*original, *patch)
                                   : append_minified(text, *patch);
  row.give_copy(text);
}

Operand bind_merge_patch(const FunctionCall& call) {
  const auto json = [&](const Operand& operand) { return as_text(call.name, operand); };
  ExprPtr merged = json(call.args[0]);
  for (const Operand& patch : call.args.subspan(1))
    merged = call.node(TypeId::Json, {merged, json(patch)});
  return {merged};
}

void append_indented(std::string& out, const Token& value, size_t level) {
  constexpr size_t kIndent = 4;
  const std::vector<Member> members = members_of(value);
  if (members.empty()) return append_minified(out, value);
  const bool is_object = value.shape == Shape::Struct;
  char mark = is_object ? '{' : '[';
  for (const Member& member : members) {
    ((out += std::exchange(mark, ',')) += '\n').append((level + 1) * kIndent, ' ');
    if (is_object) out += minified(member.key) + ": ";
    append_indented(out, member.value, level + 1);
  }
  (out += '\n').append(level * kIndent, ' ') += is_object ? '}' : ']';
}

void json_pretty(Row& row) {
  const std::optional<Token> whole = tree_in(row, 0);
  if (!whole) return;
  std::string text;
  append_indented(text, *whole, 0);
  row.give_copy(text);
}

constexpr auto kJsonTreeList = std::to_array<ScalarFunction>({
    strict({.names = {"json_contains"},
            .arity = {2},
            .takes = {TypeId::Text, TypeId::Text},
            .returns = TypeId::Boolean,
            .kernel = each<json_contains>,
            .explains_itself = true}),
    lenient({.names = {"json_merge_patch"},
             .arity = {2, Arity::kAny},
             .bind = bind_merge_patch,
             .kernel = each<merge_patch>,
             .explains_itself = true}),
    strict({.names = {"json_pretty"},
            .takes = {TypeId::Text},
            .returns = TypeId::Text,
            .kernel = each<json_pretty>,
            .explains_itself = true}),
});

}  // namespace

constinit const Family kJsonTrees = kJsonTreeList;

}  // namespace sluice::nested
