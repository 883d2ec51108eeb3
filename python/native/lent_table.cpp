#include "lent_table.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "io/c_data/decode.h"
#include "io/c_data/import.h"
#include "io/context.h"
#include "io/meter.h"
#include "io/names.h"
#include "io/require_utf8.h"
#include "io/text_predicate.h"
#include "storage/encode/encode.h"

namespace sluice::python {
namespace {

// A part's values stay in the cache while they are encoded.
constexpr u64 kPartRows = kRowGroupRows;

struct RowRange {
  u64 first;
  u64 rows;
};

struct Wanted {
  std::vector<RowRange> ranges;
  std::vector<size_t> columns;                 // One or more.
  std::vector<io::TextPredicate*> predicates;  // One for each column, or null.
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
  using Encode = std::function<std::vector<ColumnPtr>(Wanted, Workers&)>;

  LentTable(std::string name, Schema schema, u64 rows, Encode encode)
      : name_(std::move(name)), schema_(std::move(schema)), encode_(std::move(encode)) {
    if (schema_.empty()) fail(ErrorKind::Data, "a table needs at least one column");
    require_few_columns(schema_.size());
    for (u64 first = 0; first < rows; first += kPartRows) {
      const auto own = static_cast<u32>(std::min<u64>(rows - first, kPartRows));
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
                     const io::TextPredicates& predicates, Workers& workers,
                     io::Meter& meter) const override {
    Segment segment{0, std::vector<ColumnPtr>(schema_.size())};
    fill(segment, parts, columns, predicates, workers);
    meter.add(segment.rows * sizeof(u64));
    return segment;
  }

  std::vector<Segment> scan(std::span<const size_t> columns, Workers& workers) override {
    constexpr size_t kSegmentParts = kSegmentRows / kPartRows;
    kept_.resize((parts_.size() + kSegmentParts - 1) / kSegmentParts,
                 {0, std::vector<ColumnPtr>(schema_.size())});
    for (size_t first = 0; Segment& segment : kept_) {
      std::vector<size_t> parts(std::min(kSegmentParts, parts_.size() - first));
      std::iota(parts.begin(), parts.end(), first);
      fill(segment, parts, columns, {}, workers);
      first += kSegmentParts;
    }
    return kept_;
  }

 private:
  // With those of the columns that it lacks.
  void fill(Segment& segment, std::span<const size_t> parts, std::span<const size_t> columns,
            const io::TextPredicates& predicates, Workers& workers) const {
    Wanted wanted;
    segment.rows = 0;
    for (const size_t part : parts) {
      wanted.ranges.push_back({part * kPartRows, parts_[part].rows});
      segment.rows += parts_[part].rows;
    }
    for (const size_t column : columns) {
      if (segment.columns[column]) continue;
      wanted.columns.push_back(column);
      wanted.predicates.push_back(predicates.contains(column) ? predicates.at(column).get()
                                                              : nullptr);
    }
    if (wanted.columns.empty()) return;
    const std::vector<ColumnPtr> encoded = encode_(wanted, workers);
    for (size_t at = 0; at < encoded.size(); ++at)
      segment.columns[wanted.columns[at]] = encoded[at];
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

// `values_of` gives the values of each slice.
ColumnPtr build_column(Type type, std::span<const u32> slice_rows, io::TextPredicate* predicate,
                       const std::function<Vector(size_t)>& values_of, Workers& workers) {
  std::unique_ptr<ColumnBuilder> builder = make_column_builder(type, slice_rows, workers);
  if (predicate != nullptr) builder = predicate->before(std::move(builder));
  workers.for_each(slice_rows.size(), [&](size_t slice, unsigned thread) {
    builder->add({slice, thread}, values_of(slice));
  });
  return builder->finish();
}

// The slices are of whole batches.
ColumnPtr encode_arrow_column(const ArrowSchema& field, size_t column,
                              std::vector<io::ArraySlice> slices, io::TextPredicate* predicate,
                              Workers& workers) {
  const io::ArrowType type = io::arrow_type_of(field).value();
  std::vector<u32> slice_rows;
  for (io::ArraySlice& slice : slices) {
    slice.array = slice.array->children[column];
    slice.first += static_cast<size_t>(slice.array->offset);
    slice_rows.push_back(static_cast<u32>(slice.rows));
  }
  // These two have builders that are quicker than joining pieces.
  if (!type.index_layout && (type.type == TypeId::Text || type.type == TypeId::Double)) {
    const auto values_of = [&](size_t slice) { return io::decode_slice(type, slices[slice]); };
    ColumnPtr built = build_column(type.type, slice_rows, predicate, values_of, workers);
    io::require_utf8(*built, workers);
    return built;
  }
  constexpr size_t kPieceSlices = io::kPieceRows / kPartRows;
  std::vector<ColumnPtr> pieces(ceil_div(slices.size(), kPieceSlices));
  workers.for_each(pieces.size(), [&](size_t piece, unsigned) {
    const auto rest = std::span(slices).subspan(piece * kPieceSlices);
    pieces[piece] =
        io::encode_slices(type, rest.first(std::min(rest.size(), kPieceSlices)), workers);
  });
  return concatenate(pieces, workers);
}

std::vector<ColumnPtr> encode_arrow(const ArrowBatches& arrow, const Wanted& wanted,
                                    Workers& workers) {
  std::vector<io::ArraySlice> slices;
  for_each_overlap(rows_of_batches(arrow), wanted.ranges, [&](size_t batch, u64 first, u64 rows) {
    const ArrowArray& array = *arrow.batches[batch];
    slices.push_back({&array, static_cast<size_t>(array.offset) + first, rows});
  });
  std::vector<ColumnPtr> encoded;
  for (const size_t column : wanted.columns) {
    const ArrowSchema& field = *arrow.schema->children[column];
    encoded.push_back(io::within("column", field.name != nullptr ? field.name : "", [&] {
      return encode_arrow_column(field, column, slices, wanted.predicates[encoded.size()], workers);
    }));
  }
  return encoded;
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
    if (io::holds_null(
            {&*batch, static_cast<size_t>(batch->offset), static_cast<size_t>(batch->length)}))
      fail(ErrorKind::Unsupported, "an Arrow batch has NULL in place of whole rows");
    batches.push_back(std::move(batch));
  }
}

TablePtr lend_arrow(std::string name, ArrowBatches all) {
  const auto arrow = std::make_shared<ArrowBatches>(std::move(all));
  return std::make_shared<LentTable>(std::move(name), io::schema_of(*arrow->schema),
                                     total_of(rows_of_batches(*arrow)),
                                     [arrow](const Wanted& wanted, Workers& workers) {
                                       return encode_arrow(*arrow, wanted, workers);
                                     });
}

TablePtr lend_columns(std::string name, Schema schema, u64 rows, FetchColumns fetch) {
  const auto fetched = std::make_shared<std::map<std::vector<size_t>, ArrowBatches>>();
  const auto encode = [=, fetch = std::move(fetch)](Wanted wanted, Workers& workers) {
    const std::vector<size_t> columns = wanted.columns;
    if (!fetched->contains(columns)) {
      ArrowBatches arrow = fetch(columns);
      const Schema found = io::schema_of(*arrow.schema);
      const auto promised = [&](size_t column) { return schema[column].type; };
      if (total_of(rows_of_batches(arrow)) != rows ||
          !std::ranges::equal(found, columns, {}, &Field::type, promised))
        fail(ErrorKind::Data, "\"{}\" changed while it was being read", name);
      fetched->emplace(columns, std::move(arrow));
    }
    std::iota(wanted.columns.begin(), wanted.columns.end(), 0);
    return encode_arrow(fetched->at(columns), wanted, workers);
  };
  return std::make_shared<LentTable>(std::move(name), std::move(schema), rows, encode);
}

TablePtr lend_rows(std::string name, std::shared_ptr<const io::Rows> rows) {
  Schema schema = rows->schema;
  io::make_names_distinct(schema);
  std::vector<u64> batch_rows;
  for (const Batch& batch : rows->batches) batch_rows.push_back(batch.rows);
  const u64 total = total_of(batch_rows);
  const auto encode = [rows = std::move(rows), batch_rows](const Wanted& wanted, Workers& workers) {
    std::vector<std::pair<const Batch*, u64>> starts;
    std::vector<u32> slice_rows;
    for_each_overlap(batch_rows, wanted.ranges, [&](size_t batch, u64 first, u64 count) {
      starts.emplace_back(&rows->batches[batch], first);
      slice_rows.push_back(static_cast<u32>(count));
    });
    std::vector<ColumnPtr> encoded;
    for (const size_t column : wanted.columns) {
      const auto values_of = [&](size_t slice) {
        return starts[slice].first->columns[column].slice(starts[slice].second, slice_rows[slice]);
      };
      encoded.push_back(build_column(rows->schema[column].type, slice_rows,
                                     wanted.predicates[encoded.size()], values_of, workers));
    }
    return encoded;
  };
  return std::make_shared<LentTable>(std::move(name), std::move(schema), total, encode);
}

}  // namespace sluice::python
