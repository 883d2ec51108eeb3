// Parquet is decoded here, straight to codes:
//
//   footer ── leaves            the schema, and where each column chunk lies
//   pages ── chunk_decoder      a chunk's pages, as indices or as plain values, to a ColumnBuilder
//   nested_decoder            lists, structs and maps, from the chunks of their leaves
//   writer_faults               what some programs get wrong
//   bounds                      what the statistics say of a row group
#include <algorithm>
#include <numeric>
#include <utility>

#include "io/arrow_formats.h"
#include "io/context.h"
#include "io/parquet/bounds.h"
#include "io/parquet/chunk_decoder.h"
#include "io/parquet/nested_decoder.h"
#include "io/require_utf8.h"

namespace sluice::io::parquet {
namespace {

// A file ends with its footer, the footer's size and a mark.
std::string read_footer(const RandomAccessFile& file, u64 size) {
  std::string tail(8, '\0');
  if (size >= 4 + tail.size()) file.read(size - tail.size(), tail);
  if (tail.ends_with("PARE")) fail(ErrorKind::Unsupported, "encrypted files are not supported");
  if (!tail.ends_with("PAR1")) {
    fail(ErrorKind::File, "it does not end as a Parquet file does; it may have been cut short");
  }
  const u64 length = load<u32>(tail.data());
  if (length > size - tail.size()) fail_as_damaged("its footer is larger than the file");
  std::string footer(static_cast<size_t>(length), '\0');
  file.read(size - tail.size() - length, footer);
  return footer;
}

// Holds no descriptor between reads, since a glob may match more files than a process may open.
class ParquetFile final : public PartedFile {
 public:
  ParquetFile(std::string path, std::shared_ptr<const ByteSource> remote)
      : path_(std::move(path)), remote_(std::move(remote)) {
    const RandomAccessFile file(path_, remote_.get());
    size_ = file.size();
    footer_bytes_ = read_footer(file, size_);
    footer_ = parse_footer(footer_bytes_);
    columns_ = columns_of(footer_);
    fields_ = std::make_unique<StructFields>(columns_.schema);
    cut_into_parts(file);
  }

  [[nodiscard]] const Schema& schema() const override { return columns_.schema; }
  [[nodiscard]] const StructFields* fields() const override { return fields_.get(); }
  [[nodiscard]] std::span<const Part> parts() const override { return parts_; }

  [[nodiscard]] Bounds bounds(size_t part, size_t column) const override {
    return bounds_of(footer_, *places_[part].group, tree_of(column).leaf);
  }

  [[nodiscard]] bool is_remote() const override { return remote_ && !remote_->comes_whole(); }

  [[nodiscard]] std::vector<ByteRange> ranges_of(
      std::span<const size_t> parts, std::span<const WantedColumn> columns) const override {
    // A page's header has no stated length, so reading the last looks past the end of its chunk.
    constexpr u64 kLookAhead = 640;
    std::vector<ByteRange> ranges;
    for (const size_t part : parts) {
      for (const WantedColumn& column : columns) {
        const Tree& tree = tree_of(column.index);
        for (size_t leaf = tree.leaf.index; leaf < tree.end_leaf; ++leaf) {
          const Chunk& chunk = places_[part].group->chunks[leaf];
          ranges.push_back({chunk.start, chunk.start + chunk.bytes + kLookAhead});
        }
      }
    }
    return ranges;
  }

  Segment read_parts(std::span<const size_t> parts, std::span<const WantedColumn> columns,
                     Workers& workers, Meter& meter) const override {
    const RandomAccessFile file(path_, remote_.get());
    const std::vector<u32> rows = rows_of(parts);
    std::vector<std::unique_ptr<ColumnBuilder>> builders;
    for (const WantedColumn& column : columns) {
      builders.push_back(column.make_builder(tree_of(column.index).leaf.type, rows, workers));
    }
    const std::vector<size_t> order = largest_first(columns, *places_[parts.front()].group);
    std::vector<PageScratch> scratches(workers.size());
    workers.for_each(parts.size() * columns.size(), [&](size_t job, unsigned thread) {
      const size_t at = order[job / parts.size()];
      const size_t part = parts[job % parts.size()];
      const Tree& tree = tree_of(columns[at].index);
      const Leaf& leaf = tree.leaf;
      const auto [group, first] = places_[part];
      within("column", fields_->columns()[columns[at].index].name, [&] {
        if (leaf.type.is_nested()) {
          const PageOpener open = [&](const Chunk& chunk, PageScratch& scratch) {
            return pages_of(file, chunk, scratch);
          };
          return decode_nested(tree, *group, open, first, first + parts_[part].rows, *builders[at],
                               {job % parts.size(), thread});
        }
        PageReader pages = pages_of(file, group->chunks[leaf.index], scratches[thread]);
        decode_chunk(leaf, pages, first, first + parts_[part].rows, *builders[at],
                     {job % parts.size(), thread});
      });
      meter.add(parts_[part].bytes / columns.size());
    });
    scratches.clear();

    Segment segment{.rows = std::reduce(rows.begin(), rows.end())};
    for (size_t at = 0; at < columns.size(); ++at) {
      const Column& column =
          *segment.columns.emplace_back(std::exchange(builders[at], {})->finish());
      within("column", fields_->columns()[columns[at].index].name,
             [&] { require_utf8(column, workers); });
    }
    return segment;
  }

 private:
  struct Place {
    const RowGroup* group;
    u32 first;  // The part's first row in it.
  };

  [[nodiscard]] const Tree& tree_of(size_t column) const {
    const StructField* const field = fields_->at(column);
    if (field == nullptr) return columns_.trees[column];
    const Tree* tree = &columns_.trees[field->column];
    for (const size_t place : field->path) tree = &tree->children[place];
    return *tree;
  }

  [[nodiscard]] PageReader pages_of(const RandomAccessFile& file, const Chunk& chunk,
                                    PageScratch& scratch) const {
    return {file, size_ - footer_bytes_.size(), chunk, footer_.faults, scratch};
  }

  // So that short jobs fill the threads' time at the end.
  [[nodiscard]] std::vector<size_t> largest_first(std::span<const WantedColumn> columns,
                                                  const RowGroup& group) const {
    std::vector<size_t> order(columns.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t at) {
      return group.chunks[tree_of(columns[at].index).leaf.index].bytes;
    });
    return order;
  }

  // Judged by the first page of each column.
  [[nodiscard]] u32 rows_in_a_page(const RandomAccessFile& file, const RowGroup& group) const {
    PageScratch scratch;
    u32 most = 0;
    for (size_t column = 0; column < schema().size(); ++column) {
      if (!schema()[column].unsupported.empty() || schema()[column].type.is_nested()) continue;
      try {
        PageReader pages = pages_of(file, group.chunks[tree_of(column).leaf.index], scratch);
        PageHeader header = pages.next();
        while (!header.holds_rows()) header = pages.next();
        most = std::max(most, header.values);
      } catch (const Error&) {
        continue;  // It must fail only the queries that use the column.
      }
    }
    return most;
  }

  // A large row group is several parts, unless its pages are so large that each part would
  // decompress much that belongs to its neighbours. A remote one is fetched whole, so it is one
  // part.
  void cut_into_parts(const RandomAccessFile& file) {
    constexpr u32 kPartRows = u32{1} << 18;
    // Each part passes over the headers of the pages before it.
    const u32 most_parts = is_remote() ? 1 : 64;
    std::optional<u32> page_rows;
    u64 total = 0;
    for (const RowGroup& group : footer_.groups) {
      if (group.rows < 0 || group.rows > i64{kSegmentRows}) {
        fail(ErrorKind::File, "row group {} has {} rows; the limit is {}",
             &group - footer_.groups.data(), group.rows, kSegmentRows);
      }
      const auto rows = static_cast<u32>(group.rows);
      if (rows >= 2 * kPartRows && !page_rows && most_parts > 1)
        page_rows = rows_in_a_page(file, group);
      const u32 fewest = std::max(kPartRows, 2 * page_rows.value_or(0));
      const u32 part_rows = ceil_div(rows, std::clamp<u32>(rows / fewest, 1, most_parts));
      for (u32 first = 0; first < rows; first += part_rows) {
        parts_.push_back({.rows = std::min(part_rows, rows - first)});
        places_.push_back({&group, first});
      }
      total += rows;
    }
    for (Part& part : parts_) part.bytes = static_cast<u64>(u128{size_} * part.rows / total);
  }

  std::string path_;
  std::shared_ptr<const ByteSource> remote_;
  u64 size_ = 0;
  std::string footer_bytes_;
  Footer footer_;
  Columns columns_;
  std::unique_ptr<const StructFields> fields_;
  std::vector<Part> parts_;
  std::vector<Place> places_;
};

}  // namespace
}  // namespace sluice::io::parquet

namespace sluice::io {

std::unique_ptr<DataFile> open_parquet(std::string path, std::shared_ptr<const ByteSource> remote) {
  return std::make_unique<parquet::ParquetFile>(std::move(path), std::move(remote));
}

}  // namespace sluice::io
