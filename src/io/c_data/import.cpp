#include "io/c_data/import.h"

#include <system_error>

#include "io/c_data/decode.h"
#include "io/context.h"
#include "io/io.h"

namespace sluice::io {
namespace {

// Part of a large batch, or several small ones: slices of their struct arrays.
struct Piece {
  size_t rows = 0;
  std::vector<ArraySlice> slices;
};

std::vector<Piece> cut_into_pieces(std::span<const Owned<ArrowArray>> batches) {
  std::vector<Piece> pieces;
  for (const Owned<ArrowArray>& batch : batches) {
    const auto length = static_cast<size_t>(batch->length);
    for (size_t done = 0; done < length;) {
      if (pieces.empty() || pieces.back().rows == kPieceRows) pieces.emplace_back();
      Piece& piece = pieces.back();
      const size_t rows = std::min(length - done, kPieceRows - piece.rows);
      piece.slices.push_back({&*batch, static_cast<size_t>(batch->offset) + done, rows});
      piece.rows += rows;
      done += rows;
    }
  }
  return pieces;
}

std::vector<ArraySlice> slices_of_column(const Piece& piece, size_t column) {
  std::vector<ArraySlice> slices = piece.slices;
  for (ArraySlice& slice : slices) {
    slice.array = slice.array->children[column];
    slice.first += static_cast<size_t>(slice.array->offset);
  }
  return slices;
}

void require_shape(const ArrowArray& batch, size_t columns) {
  if (static_cast<size_t>(batch.n_children) != columns) {
    fail(ErrorKind::Data, "an Arrow batch has {} columns where its schema has {}", batch.n_children,
         columns);
  }
  if (holds_null({&batch, static_cast<size_t>(batch.offset), static_cast<size_t>(batch.length)})) {
    fail(ErrorKind::Unsupported, "an Arrow batch has NULL in place of whole rows");
  }
}

class Importer {
 public:
  Importer(const ArrowSchema& schema, Workers& workers)
      : fields_(schema_of(schema)), workers_(workers) {
    for (size_t column = 0; column < fields_.size(); ++column) {
      types_.push_back(arrow_type_of(*schema.children[column]));
    }
  }

  // Holds only enough batches at a time to keep every thread busy.
  std::vector<Segment> run(const NextBatch& next) {
    const size_t round_rows = 4 * kPieceRows * workers_.size();
    std::vector<Owned<ArrowArray>> batches;
    size_t rows = 0;
    while (Owned<ArrowArray> batch = next()) {
      workers_.throw_if_cancelled();
      require_shape(*batch, fields_.size());
      rows += static_cast<size_t>(batch->length);
      batches.push_back(std::move(batch));
      if (rows < round_rows) continue;
      encode(cut_into_pieces(batches));
      batches.clear();
      rows = 0;
    }
    encode(cut_into_pieces(batches));
    batches.clear();
    return concatenate_segments(std::move(encoded_), workers_);
  }

 private:
  void encode(std::span<const Piece> pieces) {
    const size_t width = fields_.size();
    const size_t first = encoded_.size();
    for (const Piece& piece : pieces) {
      encoded_.push_back({static_cast<u32>(piece.rows), std::vector<ColumnPtr>(width)});
    }
    workers_.for_each(pieces.size() * width, [&](size_t job, unsigned) {
      const size_t piece = job / width;
      const size_t column = job % width;
      const std::optional<ArrowType>& type = types_[column];
      if (!type) return;
      encoded_[first + piece].columns[column] = within("column", fields_[column].name, [&] {
        return encode_slices(*type, slices_of_column(pieces[piece], column), workers_);
      });
    });
  }

  Schema fields_;
  std::vector<std::optional<ArrowType>> types_;
  Workers& workers_;
  std::vector<Segment> encoded_;
};

void check(ArrowArrayStream* stream, int code) {
  if (code == 0) return;
  const char* const message = stream->get_last_error(stream);
  fail(ErrorKind::Data, "the Arrow stream failed: {}",
       message != nullptr ? message : std::generic_category().message(code));
}

}  // namespace

std::vector<Segment> import_batches(const ArrowSchema& schema, const NextBatch& next,
                                    Workers& workers) {
  return Importer(schema, workers).run(next);
}

TablePtr import_arrow(ArrowArrayStream* stream, Workers& workers) {
  if (stream == nullptr || stream->release == nullptr) {
    fail(ErrorKind::Data, "the Arrow stream has already been read");
  }
  Owned<ArrowArrayStream> source(*stream);
  Owned<ArrowSchema> schema;
  check(source.get(), source->get_schema(source.get(), schema.get()));
  const auto next = [&source] {
    Owned<ArrowArray> batch;
    check(source.get(), source->get_next(source.get(), batch.get()));
    return batch;
  };
  return make_table(schema_of(*schema), import_batches(*schema, next, workers));
}

}  // namespace sluice::io
