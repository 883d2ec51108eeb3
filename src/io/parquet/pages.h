#pragma once

#include <optional>

#include "base/buffer.h"
#include "io/files/random_access.h"
#include "io/parquet/transcode.h"

namespace sluice::io::parquet {

struct PageHeader {
  enum class Kind : u8 { Data, Index, Dictionary, DataV2, Unknown };

  Kind kind = Kind::Unknown;
  u64 body_start = 0;  // In the file.
  u32 size = 0;
  u32 stored_size = 0;
  std::optional<u32> checksum;  // Of the stored bytes.
  u32 values = 0;               // With NULLs.
  ValueEncoding encoding = ValueEncoding::Plain;
  ValueEncoding level_encoding = ValueEncoding::Runs;
  ValueEncoding repetition_encoding = ValueEncoding::Runs;
  // Version 2 stores levels apart, and never compressed.
  u32 repetition_bytes = 0;
  u32 level_bytes = 0;
  bool is_compressed = true;

  [[nodiscard]] bool holds_rows() const { return kind == Kind::Data || kind == Kind::DataV2; }
  [[nodiscard]] bool holds_indices() const {
    return encoding == ValueEncoding::Dictionary || encoding == ValueEncoding::OldDictionary;
  }
};

// `kSlack` bytes follow each.
struct Page {
  std::string_view levels;  // Of definition: in a flat column that is nullable, 0 for NULL.
  std::string_view values;
  bool has_bare_levels = false;  // They are a bit for each row, and not runs.
  std::string_view repetitions;  // In a list or a map.
};

// Memory that a thread uses again for each page.
struct PageScratch {
  Buffer<char> stored;
  Buffer<char> decompressed;
};

// The pages of a column chunk, in order.
class PageReader {
 public:
  // Pages lie within the first `file_size` bytes.
  PageReader(const RandomAccessFile& file, u64 file_size, const Chunk& chunk, WriterFaults faults,
             PageScratch& scratch);

  // Throws if there is none.
  [[nodiscard]] PageHeader next();
  // Any page that `next` has given. It lasts until the next call of either.
  [[nodiscard]] Page read(const PageHeader& header, bool nullable, bool repeats = false);

 private:
  // The bytes from `offset` on that are at hand: at least `size`, or else the rest of the file.
  std::string_view fetch(u64 offset, u64 size, u64 ahead);
  std::string_view stored_body(const PageHeader& header);
  std::string_view decompressed(std::string_view stored, u32 size);
  std::string_view decompressed_body(const PageHeader& header);

  const RandomAccessFile& file_;
  u64 file_size_;
  const Chunk& chunk_;
  WriterFaults faults_;
  PageScratch& scratch_;
  u64 buffered_start_ = 0;
  size_t buffered_size_ = 0;
  u64 next_start_;
};

}  // namespace sluice::io::parquet
