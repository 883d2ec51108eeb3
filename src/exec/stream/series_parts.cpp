#include "exec/stream/series_parts.h"

#include "io/io.h"
#include "storage/series.h"

namespace sluice::exec {
namespace {

constexpr u32 kSeriesPartRows = u32{1} << 16;

class SeriesParts final : public io::FileTable {
 public:
  SeriesParts(TablePtr whole, Series series) : whole_(std::move(whole)), series_(series) {
    for (u32 first = 0; first < series.rows; first += kSeriesPartRows)
      parts_.push_back({.rows = std::min(kSeriesPartRows, series.rows - first)});
  }

  [[nodiscard]] const Schema& schema() const override { return whole_->schema(); }
  [[nodiscard]] bool is_current() const override { return true; }
  [[nodiscard]] bool can_be_read_again() const override { return true; }
  [[nodiscard]] const std::string& name() const override { return schema().front().name; }
  [[nodiscard]] std::span<const io::Part> parts() const override { return parts_; }
  [[nodiscard]] io::Bounds bounds(size_t /*part*/, size_t /*column*/) const override { return {}; }

  std::vector<Segment> scan(std::span<const size_t> columns, Workers& workers) override {
    return whole_->scan(columns, workers);
  }

  // Without bounds no part is skipped, so they are neighbours.
  Segment read_parts(std::span<const size_t> parts, std::span<const size_t> columns,
                     const io::TextPredicates& /*predicates*/, Workers& workers,
                     io::Meter& /*meter*/) const override {
    const i128 before = i128{kSeriesPartRows} * parts.front();
    Series some{static_cast<i64>(series_.first + (before * series_.step)), series_.step};
    for (const size_t part : parts) some.rows += parts_[part].rows;
    return make_series_table(schema().front(), some)->scan(columns, workers).front();
  }

 private:
  TablePtr whole_;
  Series series_;
  std::vector<io::Part> parts_;
};

}  // namespace

TablePtr in_parts_if_series(TablePtr table) {
  constexpr u32 kLongSeries = u32{1} << 20;
  const Series series = series_of(*table);
  if (series.rows <= kLongSeries) return table;
  return std::make_shared<SeriesParts>(std::move(table), series);
}

}  // namespace sluice::exec
