#include "io/files/common_schema.h"

#include <map>
#include <utility>

#include "base/error.h"
#include "io/files/widen.h"
#include "table/catalog.h"

namespace sluice::io {

std::vector<size_t> CommonSchema::include(const Schema& own, bool is_inferred,
                                          const std::string& path) {
  require_few_columns(own.size());
  if (std::exchange(is_first_, false)) {
    first_path_ = path;
    schema_ = own;
  }
  all_inferred_ &= is_inferred;
  std::map<std::string, size_t> unmatched;
  for (size_t index = 0; index < own.size(); ++index) unmatched[fold_name(own[index].name)] = index;

  std::vector<size_t> places;
  for (Field& common : schema_) {
    const auto match = unmatched.extract(fold_name(common.name));
    if (!match) {
      fail(ErrorKind::File, R"(it lacks column "{}", which "{}" has)", common.name, first_path_);
    }
    merge(common, own[match.mapped()]);
    places.push_back(match.mapped());
  }
  if (!unmatched.empty()) {
    fail(ErrorKind::File, R"(it has column "{}", which "{}" lacks)",
         own[unmatched.begin()->second].name, first_path_);
  }
  return places;
}

void CommonSchema::merge(Field& common, const Field& field) const {
  if (common.unsupported.empty()) common.unsupported = field.unsupported;
  if (!common.unsupported.empty()) return;
  const std::optional<Type> wider = wider_type(common.type, field.type);
  if (!wider && !all_inferred_) {
    fail(ErrorKind::File, "column \"{}\" is {} here but {} in the files before", field.name,
         field.type.name(), common.type.name());
  }
  common.type = wider.value_or(TypeId::Text);
}

Schema CommonSchema::finish() const {
  Schema schema = schema_;
  for (Field& field : schema) {
    if (all_inferred_ && field.type.id == TypeId::Null) field.type = TypeId::Text;
  }
  return schema;
}

}  // namespace sluice::io
