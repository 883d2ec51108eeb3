#include "io/names.h"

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

}  // namespace sluice::io
