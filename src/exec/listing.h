#pragma once

#include <string_view>

#include "io/io.h"

namespace sluice::exec {

// Builds a small result cell by cell, row after row.
class Listing {
 public:
  explicit Listing(Schema schema) : schema_(std::move(schema)) {
    for (const Field& field : schema_) batch_.columns.emplace_back(field.type, 0);
  }

  Listing& text(std::string_view value) { return add(Vector::of_text(value)); }
  Listing& integer(i128 value) { return add(Vector::of_integer(next_type(), value)); }
  Listing& real(double value) { return add(Vector::of_real(next_type(), value)); }
  Listing& null() { return add(Vector::nulls(next_type(), 1)); }
  Listing& add(const Vector& cell) {
    batch_.columns[cells_++ % schema_.size()].append(cell);
    return *this;
  }

  // Fills the rest of the row with NULLs.
  void end_row() {
    while (cells_ % schema_.size() != 0) null();
  }

  [[nodiscard]] io::Rows finish() && {
    batch_.rows = cells_ / schema_.size();
    return {std::move(schema_), {std::move(batch_)}};
  }

 private:
  [[nodiscard]] Type next_type() const { return schema_[cells_ % schema_.size()].type; }

  Schema schema_;
  Batch batch_;
  size_t cells_ = 0;
};

}  // namespace sluice::exec
