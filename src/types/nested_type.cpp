// Makes lists, structs, maps and enums, and keeps one copy of each distinct list of children.
#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <numeric>

#include "base/error.h"
#include "base/fork.h"
#include "types/text_cursor.h"
#include "types/type.h"

namespace sluice {
namespace {

static_assert(sizeof(Type) == 8 && std::has_unique_object_representations_v<Type>);

struct InternedChildren {
  InternedChildren() {
    after_fork(this, [this] { abandon(mutex); });
  }

  std::mutex mutex;
  std::map<std::string, u32> ids;             // By the children's bytes.
  std::vector<std::vector<TypeChild>> lists;  // Growing this leaves each list's items in place.
};

// Never destroyed, as a thread may still use a type while the process exits.
InternedChildren& interned_children() {
  static auto* const instance = new InternedChildren;
  return *instance;
}

Type nest(TypeId id, std::span<const TypeChild> children) {
  Type type(id);
  std::string key;
  for (const auto& [name, child] : children) {
    if (child.levels == kMostTypeLevels)
      fail(ErrorKind::Unsupported, "a type nested more than {} deep is not supported",
           kMostTypeLevels);
    type.levels = std::max<u8>(type.levels, child.levels + 1);
    key += std::to_string(name.size()) + ':' + name;
    key.append(reinterpret_cast<const char*>(&child), sizeof(Type));
  }
  InternedChildren& all = interned_children();
  const std::scoped_lock lock(all.mutex);
  auto found = all.ids.find(key);
  if (found == all.ids.end()) {
    all.lists.emplace_back(children.begin(), children.end());
    found = all.ids.emplace(std::move(key), static_cast<u32>(all.lists.size() - 1)).first;
  }
  type.children_id = found->second;
  return type;
}

}  // namespace

Type Type::list(Type element) {
  const TypeChild child{"", element};
  return nest(TypeId::List, {&child, 1});
}

Type Type::map(Type key, Type value) {
  return nest(TypeId::Map, std::vector<TypeChild>{{"key", key}, {"value", value}});
}

Type Type::structure(std::span<const TypeChild> fields) {
  if (fields.empty()) fail(ErrorKind::Binding, "a STRUCT needs at least one field");
  for (size_t at = 0; at < fields.size(); ++at) {
    const std::string& name = fields[at].name;
    if (name.empty() != fields[0].name.empty())
      fail(ErrorKind::Binding, "a STRUCT needs a name for every field, or for none");
    const auto is_same = [&](const TypeChild& other) {
      return equal_ignoring_case(other.name, name);
    };
    if (!name.empty() && std::ranges::any_of(fields.first(at), is_same))
      fail(ErrorKind::Binding, "a STRUCT has two fields named \"{}\"", name);
  }
  return nest(TypeId::Struct, fields);
}

Type Type::enumeration(std::span<const std::string> labels) {
  if (labels.empty()) fail(ErrorKind::Unsupported, "an ENUM without labels is not supported");
  std::vector<size_t> order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  const auto label = [&](size_t place) -> std::string_view { return labels[place]; };
  std::ranges::sort(order, {}, label);
  if (const auto twice = std::ranges::adjacent_find(order, {}, label); twice != order.end())
    fail(ErrorKind::Binding, "an ENUM has the label '{}' twice", label(*twice));
  // The children need no types, so those hold the labels' sorted order, for `find_label`.
  std::vector<TypeChild> children;
  for (const size_t place : order) {
    children.push_back({labels[children.size()]});
    children.back().type.children_id = static_cast<u32>(place);
  }
  return nest(TypeId::Enum, children);
}

std::optional<size_t> Type::find_label(std::string_view label) const {
  const std::span<const TypeChild> labels = children();
  const auto in_order = [&](const TypeChild& child) -> std::string_view {
    return labels[child.type.children_id].name;
  };
  const auto found = std::ranges::lower_bound(labels, label, {}, in_order);
  if (found == labels.end() || in_order(*found) != label) return std::nullopt;
  return found->type.children_id;
}

Type Type::with_leaves(const std::function<Type(Type)>& replace) const {
  if (!is_nested()) return replace(*this);
  std::vector<TypeChild> own(children().begin(), children().end());
  for (TypeChild& child : own) child.type = child.type.with_leaves(replace);
  return nest(id, own);
}

std::span<const TypeChild> Type::children() const {
  if (levels == 0) return {};
  // Threads ask for each row, and would otherwise wait for one another.
  thread_local std::array<std::pair<u32, std::span<const TypeChild>>, 64> recent;
  auto& [known, found] = recent[children_id % recent.size()];
  if (known == children_id && !found.empty()) return found;
  InternedChildren& all = interned_children();
  const std::scoped_lock lock(all.mutex);
  known = children_id;
  return found = all.lists[children_id];
}

Type Type::nested_like(Type like, std::span<const TypeChild> children) {
  return nest(like.id, children);
}

Type Type::element() const {
  if (id == TypeId::List) return children()[0].type;
  Type entry = *this;
  entry.id = TypeId::Struct;
  return entry;
}

std::optional<size_t> Type::find_field(std::string_view name) const {
  const std::span<const TypeChild> fields = children();
  for (size_t at = 0; at < fields.size(); ++at) {
    if (equal_ignoring_case(fields[at].name, name)) return at;
  }
  return std::nullopt;
}

}  // namespace sluice
