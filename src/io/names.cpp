#include "io/names.h"

#include <algorithm>
#include <map>

#include "storage/catalog.h"

namespace sluice::io {

void make_names_distinct(Schema& schema) {
  std::map<std::string, size_t> last_suffix;
  for (Field& field : schema) {
    const auto [entry, is_new] = last_suffix.try_emplace(fold_name(field.name), 0);
    if (is_new) continue;
    const std::string stem = field.name + '_';
    do {
      field.name = stem + std::to_string(++entry->second);
    } while (!last_suffix.try_emplace(fold_name(field.name), 0).second);
  }
}

Type struct_of_fields(Schema fields) {
  if (std::ranges::any_of(fields, [](const Field& field) { return !field.name.empty(); })) {
    for (size_t at = 0; at < fields.size(); ++at) {
      if (fields[at].name.empty()) fields[at].name = 'v' + std::to_string(at);
    }
    make_names_distinct(fields);
  }
  std::vector<TypeChild> children;
  for (Field& field : fields) children.push_back({std::move(field.name), field.type});
  return Type::structure(children);
}

}  // namespace sluice::io
