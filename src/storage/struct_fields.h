// A field of a struct column is a column too. It is encoded as any other, so a query that reads
// only fields never sees the struct's bytes.
#pragma once

#include "storage/column.h"

namespace sluice {

// A field at any depth that is no struct itself.
struct StructField {
  size_t column = 0;
  std::vector<size_t> path;  // Its place in each struct on the way.

  bool operator==(const StructField&) const = default;
};

// Numbers the fields after a schema's own columns, depth first.
class StructFields {
 public:
  // The schema must outlive it.
  explicit StructFields(const Schema& schema);

  // Those columns and then the fields, with names such as "a.b".
  [[nodiscard]] const Schema& columns() const { return fields_.empty() ? *own_ : all_; }
  [[nodiscard]] bool is_empty() const { return fields_.empty(); }
  // Null for one of the schema's own columns.
  [[nodiscard]] const StructField* at(size_t column) const {
    return column < own_->size() ? nullptr : &fields_[column - own_->size()];
  }
  [[nodiscard]] size_t column_of(const StructField& field) const;

 private:
  void add(const Field& field, const StructField& place);

  const Schema* own_;
  Schema all_;
  std::vector<StructField> fields_;
};

[[nodiscard]] ColumnPtr encode_field(const Column& structs, std::span<const size_t> path,
                                     Workers& workers);

}  // namespace sluice
