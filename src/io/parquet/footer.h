// What a Parquet file says of itself. Enumerators have the format's numbers.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/arrow/codec.h"
#include "io/parquet/cursor.h"
#include "io/parquet/writer_faults.h"

namespace sluice::io::parquet {

enum class Physical : u8 { Boolean, Int32, Int64, Int96, Float, Double, Bytes, FixedBytes };
enum class Repetition : u8 { Required, Optional, Repeated };

// What stored values mean: a logical type, or else the older converted type.
struct Annotation {
  enum class Kind : u8 {
    None,
    Text,
    Map,
    List,
    Decimal,
    Date,
    Time,
    Timestamp,
    Integer,
    Null,
    Half,
    Uuid,
    Interval,
    Opaque,
  };
  enum class Unit : u8 { Millis = 1, Micros, Nanos };

  Kind kind = Kind::None;
  i64 precision = 0;
  i64 scale = 0;
  i64 bits = 0;
  bool is_signed = true;
  bool has_zone = false;
  Unit unit = Unit::Micros;
};

// A node of the schema's tree, which is listed depth first.
struct Node {
  std::string_view name;
  std::optional<Physical> physical;  // Absent for a group.
  u32 fixed_size = 0;
  Repetition repetition = Repetition::Required;
  u32 children = 0;
  Annotation annotation;
};

struct Statistics {
  std::optional<std::string_view> min, max;
  // The older pair, which writers compared as signed whatever the type.
  std::optional<std::string_view> signed_min, signed_max;
  std::optional<i64> nulls;
  bool max_is_exact = false;
};

struct Chunk {
  Codec codec = Codec::None;
  bool is_readable = false;  // Not if it is encrypted.
  bool names_a_file = false;
  u64 start = 0;
  u64 bytes = 0;
  i64 values = 0;  // With NULLs and empty lists.
  Statistics statistics;
};

struct RowGroup {
  i64 rows = 0;
  std::vector<Chunk> chunks;  // One for each leaf of the schema.
};

// It views the bytes that it was parsed from.
struct Footer {
  std::vector<Node> nodes;
  std::vector<RowGroup> groups;
  std::vector<bool> ordered;  // For each leaf, whether `min` and `max` follow its type's order.
  WriterFaults faults;
  std::string_view arrow_schema;
};

[[nodiscard]] Footer parse_footer(std::string_view bytes);

}  // namespace sluice::io::parquet
