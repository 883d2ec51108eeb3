// One leaf column of `plain_parquet.h`. The numbers of Thrift's fields and constants are those of
// the format's parquet.thrift.
#pragma once

#include <iosfwd>
#include <optional>
#include <vector>

#include "io/arrow/codec.h"
#include "io/write/thrift_struct.h"
#include "sluice/arrow_abi.h"
#include "types/type.h"

namespace sluice::io::plain {

enum class Physical : u8 { Boolean, Int32, Int64, Float = 4, Double, Bytes, FixedBytes };
enum class Converted : u8 {
  Utf8,
  Map,
  List = 3,
  Decimal = 5,
  Date,
  UInt8 = 11,
  UInt16,
  UInt32,
  UInt64,
  Int8,
  Int16
};
enum class Repetition : u8 { Required, Optional, Repeated };

struct Levels {
  u8 repetition = 0;
  u8 definition = 0;
};

// Whether the item at that place of the array's buffers is not NULL.
[[nodiscard]] bool is_present(const ArrowArray& array, i64 row);

// Its pages in the row group that is being filled. Its arrays are the engine's exports.
class ColumnWriter {
 public:
  // `most` are the levels of a value that continues its innermost list.
  ColumnWriter(std::vector<std::string> path, Type type, Levels most, Codec codec);

  [[nodiscard]] std::string schema_element(Repetition repetition) const;
  void add_absent(Levels levels);
  void add_value(const ArrowArray& array, i64 row, u8 repetition);
  void end_page();

  [[nodiscard]] u64 plain_bytes() const { return plain_bytes_; }
  // Writes the pages, which go at `position` and advance it, and returns what the footer says.
  std::string flush(u64& position, std::ostream& out);

 private:
  void append_value(const ArrowArray& array, i64 row);

  std::vector<std::string> path_;
  Type type_;
  Physical physical_ = Physical::Boolean;
  std::optional<Converted> converted_;
  Levels most_;
  Codec codec_;
  // These four are of the open page.
  std::vector<u8> repetitions_;
  std::vector<u8> definitions_;
  std::vector<u8> truths_;
  std::string values_;
  std::string pages_;
  u64 entries_ = 0;
  u64 plain_bytes_ = 0;
};

template <typename T>
void append_bytes(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

}  // namespace sluice::io::plain
