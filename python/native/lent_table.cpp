#include "lent_table.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "io/c_data/format.h"
#include "io/c_data/import.h"
#include "io/meter.h"
#include "io/names.h"
#include "storage/encode/encode.h"

namespace sluice::python {
namespace {

struct RowRange {
  u64 first;
  u64 rows;
};

// Calls `body(batch, first, rows)` for what each batch has of the ranges, which ascend.
void for_each_overlap(std::span<const u64> batch_rows, std::span<const RowRange> ranges,
                      const std::function<void(size_t, u64, u64)>& body) {
  size_t batch = 0;
  u64 start = 0;
  for (auto [first, rows] : ranges) {
    while (rows != 0) {
      while (start + batch_rows[batch] <= first) start += batch_rows[batch++];
      const u64 taken = std::min(rows, start + batch_rows[batch] - first);
      body(batch, first - start, taken);
      first += taken;
      rows -= taken;
    }
  }
}

class LentTable final : public io::FileTable {
 public:
  // Gives the rows of the ranges, for one column or more.
  using Encode = std::function<std::vector<ColumnPtr>(std::span<const RowRange>,
                                                      std::span<const size_t>, Workers&)>;

  LentTable(std::string name, Schema schema, u64 rows, Encode encode)
      : name_(std::move(name)), schema_(std::move(schema)), encode_(std::move(encode)) {
    if (schema_.empty()) fail(ErrorKind::Data, "a table needs at least one column");
    require_few_columns(schema_.size());
    for (u64 first = 0; first < rows; first += io::kPieceRows) {
      const auto own = static_cast<u32>(std::min<u64>(rows - first, io::kPieceRows));
      parts_.push_back({own, own * sizeof(u64)});
    }
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  [[nodiscard]] bool is_current() const override { return true; }
  [[nodiscard]] bool can_be_read_again() const override { return true; }
  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] std::span<const io::Part> parts() const override { return parts_; }
  [[nodiscard]] io::Bounds bounds(size_t /*part*/, size_t /*column*/) const override { return {}; }

  Segment read_parts(std::span<const size_t> parts, std::span<const size_t> columns,
                     const io::TextPredicates& /*predicates*/, Workers& workers,
                     io::Meter& meter) const override {
    Segment segment{0, std::vector<ColumnPtr>(schema_.size())};
    fill(segment, parts, columns, workers);
    meter.add(segment.rows * sizeof(u64));
    return segment;
  }

  std::vector<Segment> scan(std::span<const size_t> columns, Workers& workers) override {
    constexpr size_t kSegmentParts = kSegmentRows / io::kPieceRows;
    kept_.resize((parts_.size() + kSegmentParts - 1) / kSegmentParts,
                 {0, std::vector<ColumnPtr>(schema_.size())});
    for (size_t first = 0; Segment& segment : kept_) {
      std::vector<size_t> parts(std::min(kSegmentParts, parts_.size() - first));
      std::iota(parts.begin(), parts.end(), first);
      fill(segment, parts, columns, workers);
      first += kSegmentParts;
    }
    return kept_;
  }

 private:
  // With those of the columns that it lacks.
  void fill(Segment& segment, std::span<const size_t> parts, std::span<const size_t> columns,
            Workers& workers) const {
    std::vector<RowRange> ranges;
    segment.rows = 0;
    for (const size_t part : parts) {
      ranges.push_back({part * io::kPieceRows, parts_[part].rows});
      segment.rows += parts_[part].rows;
    }
    std::vector<size_t> missing;
    std::ranges::copy_if(columns, std::back_inserter(missing),
                         [&](size_t column) { return !segment.columns[column]; });
    if (missing.empty()) return;
    const std::vector<ColumnPtr> encoded = encode_(ranges, missing, workers);
    for (size_t at = 0; at < missing.size(); ++at) segment.columns[missing[at]] = encoded[at];
  }

  std::string name_;
  Schema schema_;
  Encode encode_;
  std::vector<io::Part> parts_;
  std::vector<Segment> kept_;
};

std::vector<u64> rows_of_batches(const ArrowBatches& arrow) {
  std::vector<u64> rows;
  rows.reserve(arrow.batches.size());
  for (const auto& batch : arrow.batches) rows.push_back(static_cast<u64>(batch->length));
  return rows;
}

u64 total_of(std::span<const u64> counts) {
  return std::accumulate(counts.begin(), counts.end(), u64{0});
}

template <typename Node>
std::vector<Node*> children_at(const Node& node, std::span<const size_t> columns) {
  std::vector<Node*> children;
  for (const size_t column : columns) children.push_back(node.children[column]);
  return children;
}

// The importer is shown batches that have only those rows and columns.
std::vector<ColumnPtr> encode_arrow(const ArrowBatches& arrow, std::span<const RowRange> ranges,
                                    std::span<const size_t> columns, Workers& workers) {
  std::vector<ArrowSchema*> fields = children_at(*arrow.schema, columns);
  ArrowSchema schema = *arrow.schema;
  schema.n_children = static_cast<i64>(columns.size());
  schema.children = fields.data();
  std::vector<std::pair<ArrowArray, std::vector<ArrowArray*>>> views;
  for_each_overlap(rows_of_batches(arrow), ranges, [&](size_t batch, u64 first, u64 rows) {
    ArrowArray view = *arrow.batches[batch];
    view.offset += static_cast<i64>(first);
    view.length = static_cast<i64>(rows);
    view.n_children = schema.n_children;
    view.release = [](ArrowArray* array) { array->release = nullptr; };
    views.emplace_back(view, children_at(view, columns));
  });
  size_t given = 0;
  const auto next = [&] {
    if (given == views.size()) return io::Owned<ArrowArray>();
    auto& [view, children] = views[given++];
    view.children = children.data();
    return io::Owned<ArrowArray>(view);
  };
  return io::import_batches(schema, next, workers).front().columns;
}

}  // namespace

ArrowBatches::ArrowBatches(ArrowArrayStream& stream) {
  if (stream.release == nullptr) fail(ErrorKind::Data, "the Arrow stream has already been read");
  io::Owned<ArrowArrayStream> source(stream);
  const auto check = [&](int code) {
    if (code == 0) return;
    const char* const message = source->get_last_error(source.get());
    fail(ErrorKind::Data, "the Arrow stream failed: {}", message != nullptr ? message : "");
  };
  check(source->get_schema(source.get(), schema.get()));
  const Cancellation cancellation;
  while (true) {
    cancellation.check();
    io::Owned<ArrowArray> batch;
    check(source->get_next(source.get(), batch.get()));
    if (!batch) return;
    if (batch->n_children != schema->n_children)
      fail(ErrorKind::Data, "an Arrow batch has other columns than its schema has");
    batches.push_back(std::move(batch));
  }
}

TablePtr lend_arrow(std::string name, ArrowBatches all) {
  const auto arrow = std::make_shared<ArrowBatches>(std::move(all));
  return std::make_shared<LentTable>(std::move(name), io::schema_of(*arrow->schema),
                                     total_of(rows_of_batches(*arrow)),
                                     [arrow](auto ranges, auto columns, Workers& workers) {
                                       return encode_arrow(*arrow, ranges, columns, workers);
                                     });
}

TablePtr lend_columns(std::string name, Schema schema, u64 rows, FetchColumns fetch) {
  const auto fetched = std::make_shared<std::map<std::vector<size_t>, ArrowBatches>>();
  const auto encode = [=, fetch = std::move(fetch)](auto ranges, auto columns, Workers& workers) {
    const std::vector<size_t> key(columns.begin(), columns.end());
    if (!fetched->contains(key)) {
      ArrowBatches arrow = fetch(columns);
      const Schema found = io::schema_of(*arrow.schema);
      const auto promised = [&](size_t column) { return schema[column].type; };
      if (total_of(rows_of_batches(arrow)) != rows ||
          !std::ranges::equal(found, columns, {}, &Field::type, promised))
        fail(ErrorKind::Data, "\"{}\" changed while it was being read", name);
      fetched->emplace(key, std::move(arrow));
    }
    std::vector<size_t> all(columns.size());
    std::iota(all.begin(), all.end(), 0);
    return encode_arrow(fetched->at(key), ranges, all, workers);
  };
  return std::make_shared<LentTable>(std::move(name), std::move(schema), rows, encode);
}

TablePtr lend_rows(std::string name, std::shared_ptr<const io::Rows> rows) {
  Schema schema = rows->schema;
  io::make_names_distinct(schema);
  std::vector<u64> batch_rows;
  for (const Batch& batch : rows->batches) batch_rows.push_back(batch.rows);
  const u64 total = total_of(batch_rows);
  const auto encode = [rows = std::move(rows), batch_rows](auto ranges, auto columns,
                                                           Workers& workers) {
    std::vector<std::pair<const Batch*, RowRange>> slices;
    std::vector<Segment> pieces;
    for_each_overlap(batch_rows, ranges, [&](size_t batch, u64 first, u64 count) {
      slices.push_back({&rows->batches[batch], {first, count}});
      pieces.push_back({static_cast<u32>(count)});
    });
    workers.for_each(slices.size(), [&](size_t at, unsigned) {
      const auto& [batch, range] = slices[at];
      for (const size_t column : columns) {
        pieces[at].columns.push_back(
            encode_column(batch->columns[column].slice(range.first, range.rows), workers));
      }
    });
    return concatenate_segments(std::move(pieces), workers).front().columns;
  };
  return std::make_shared<LentTable>(std::move(name), std::move(schema), total, encode);
}

}  // namespace sluice::python
