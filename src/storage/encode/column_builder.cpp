#include "storage/encode/column_builder.h"

#include <vector>

#include "storage/encode/encode.h"

namespace sluice {
namespace {

// Encodes each addition as a column of its own, which is narrow, and joins them at the end.
class PieceBuilder final : public ColumnBuilder {
 public:
  PieceBuilder(size_t parts, Workers& workers) : workers_(workers), parts_(parts) {}

  void add(Place place, const Vector& values) override {
    parts_[place.part].push_back(encode_column(values, workers_));
  }

  void add(Place place, const Vector& entries, std::span<const i32> indices) override {
    parts_[place.part].push_back(encode_column(entries, indices, workers_));
  }

  ColumnPtr finish() override {
    std::vector<ColumnPtr> pieces;
    for (const auto& part : parts_) pieces.insert(pieces.end(), part.begin(), part.end());
    return concatenate(pieces, workers_);
  }

 private:
  Workers& workers_;
  std::vector<std::vector<ColumnPtr>> parts_;
};

}  // namespace

std::unique_ptr<ColumnBuilder> make_column_builder(Type type, std::span<const u32> part_rows,
                                                   Workers& workers, TextOrder order) {
  if (type.is_bytes()) return make_text_builder(type, part_rows.size(), order, workers);
  if (type.id == TypeId::Double) return make_double_builder(part_rows, workers);
  return std::make_unique<PieceBuilder>(part_rows.size(), workers);
}

}  // namespace sluice
