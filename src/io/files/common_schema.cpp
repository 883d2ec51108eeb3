#include "io/files/common_schema.h"

#include "base/error.h"
#include "io/files/widen.h"
#include "storage/catalog.h"

namespace sluice::io {

void CommonSchema::include(const Schema& own, bool is_inferred, const std::string& path) {
  all_inferred_ &= is_inferred;
  const std::vector<std::optional<size_t>> places = places_in(own);
  for (size_t column = 0; column < places.size(); ++column) {
    places[column] ? merge(schema_[column], own[*places[column]])
                   : note_partial(column, *first_path_, path);
  }
  for (const Field& field : own) {
    if (!places_.try_emplace(fold_name(field.name), schema_.size()).second) continue;
    schema_.push_back(field);
    if (first_path_) note_partial(schema_.size() - 1, path, *first_path_);
  }
  require_few_columns(schema_.size());
  if (!first_path_) first_path_ = path;
}

void CommonSchema::note_partial(size_t column, const std::string& with,
                                const std::string& without) {
  if (partial_ == Partial::Padded || unusable_.contains(column)) return;
  const std::string reason =
      fmt::format(R"("{}" lacks column "{}", which "{}" has)", without, schema_[column].name, with);
  if (partial_ == Partial::Refused) fail(ErrorKind::File, "{}", reason);
  unusable_[column] =
      reason + "; with union_by_name = true, read_csv and read_parquet make it NULL there";
}

std::vector<std::optional<size_t>> CommonSchema::places_in(const Schema& own) const {
  std::vector<std::optional<size_t>> places(schema_.size());
  for (size_t index = 0; index < own.size(); ++index) {
    const auto found = places_.find(fold_name(own[index].name));
    if (found != places_.end()) places[found->second] = index;
  }
  return places;
}

void CommonSchema::merge(Field& common, const Field& field) const {
  if (common.unsupported.empty()) common.unsupported = field.unsupported;
  if (!common.unsupported.empty()) return;
  const std::optional<Type> wider = wider_type(common.type, field.type);
  if (!wider) {
    fail(ErrorKind::File, "column \"{}\" is {} here but {} in the files before", field.name,
         field.type.name(), common.type.name());
  }
  common.type = *wider;
  if (common.origin != field.origin) common.origin = nullptr;
}

Schema CommonSchema::finish() const {
  Schema schema = schema_;
  for (Field& field : schema) {
    if (all_inferred_ && field.type.id == TypeId::Null) field.type = TypeId::Text;
  }
  for (const auto& [column, reason] : unusable_) {
    Field& field = schema[column];
    if (field.unsupported.empty()) field.unsupported = field.type.name();
    field.origin = std::make_shared<ColumnOrigin>(ColumnOrigin{reason});
  }
  return schema;
}

}  // namespace sluice::io
