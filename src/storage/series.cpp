#include "storage/series.h"

#include <functional>
#include <mutex>
#include <optional>

#include "storage/gather.h"

namespace sluice {
namespace {

class LateTable final : public Table {
 public:
  using Make = std::function<std::vector<Segment>(Workers&)>;

  LateTable(Schema schema, Make make, Series series = {})
      : schema_(std::move(schema)), make_(std::move(make)), series_(series) {}

  [[nodiscard]] Series series() const { return series_; }
  [[nodiscard]] const Schema& schema() const override { return schema_; }
  [[nodiscard]] std::vector<Segment> scan(std::span<const size_t> /*columns*/,
                                          Workers& workers) override {
    const std::scoped_lock lock(mutex_);
    if (!segments_) segments_ = make_(workers);
    return *segments_;
  }

 private:
  Schema schema_;
  Make make_;
  Series series_;
  std::mutex mutex_;
  std::optional<std::vector<Segment>> segments_;
};

ColumnPtr series_column(Type type, Series series, Workers& workers) {
  const u32 last = series.rows - 1;
  const bool falls = series.step < 0;
  const Encoding encoding{.type = type,
                          .base = series.first + (falls ? i128{series.step} * last : 0),
                          .stride = last == 0 ? 1 : static_cast<u64>(magnitude(series.step)),
                          .max_code = last};
  const CodeWriter write = [=](u32 row, std::span<u64> codes) {
    for (u64& code : codes) code = falls ? last - row++ : row++;
  };
  return run_to_end(write_column(encoding, series.rows, {}, write, workers));
}

}  // namespace

TablePtr make_series_table(Field field, Series series) {
  const Type type = field.type;
  const auto make = [=](Workers& workers) {
    std::vector<Segment> segments;
    if (series.rows != 0) segments.push_back({series.rows, {series_column(type, series, workers)}});
    return segments;
  };
  return std::make_shared<LateTable>(Schema{std::move(field)}, make, series);
}

Series series_of(const Table& table) {
  const auto* const late = dynamic_cast<const LateTable*>(&table);
  return late != nullptr ? late->series() : Series();
}

TablePtr with_row_numbers(TablePtr table) {
  Schema schema = table->schema();
  schema.push_back({"rowid", TypeId::BigInt});
  return std::make_shared<LateTable>(std::move(schema), [table =
                                                             std::move(table)](Workers& workers) {
    std::vector<Segment> segments = table->scan({}, workers);
    for (i64 first = 0; Segment& segment : segments) {
      segment.columns.push_back(series_column(TypeId::BigInt, {first, 1, segment.rows}, workers));
      first += segment.rows;
    }
    return segments;
  });
}

}  // namespace sluice
