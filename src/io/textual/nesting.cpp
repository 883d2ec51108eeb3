#include "io/textual/nesting.h"

#include <utility>

#include "types/text_cursor.h"

namespace sluice::io::textual {

Nesting& Nesting::item() { return element.empty() ? element.emplace_back() : element.front(); }

Nesting& Nesting::member(std::string_view key, size_t likely) {
  if (likely < fields.size() && fields[likely].name == key) return fields[likely];
  const auto found = std::ranges::find_if(
      fields, [&](const Nesting& field) { return equal_ignoring_case(field.name, key); });
  if (found != fields.end() && found->name == key) return *found;
  if (found != fields.end() || key.empty() || fields.size() == kMostFields) become_map();
  if (is_map) return item();
  fields.emplace_back().name = key;
  return fields.back();
}

void Nesting::become_map() {
  is_map = true;
  for (const Nesting& field : std::exchange(fields, {})) item().merge(field);
}

void Nesting::merge(const Nesting& other) {
  has_scalars |= other.has_scalars;
  has_arrays |= other.has_arrays;
  has_objects |= other.has_objects;
  evidence.merge(other.evidence);
  if (other.is_map) become_map();
  for (size_t place = 0; const Nesting& field : other.fields)
    member(field.name, place++).merge(field);
  for (const Nesting& own : other.element) item().merge(own);
}

}  // namespace sluice::io::textual
