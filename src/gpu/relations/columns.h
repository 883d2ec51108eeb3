// Columns on a device. The planner takes them for any other, and only a kernel's loop knows how to
// reach their codes:
//
//   heap[codes + row]                  a column that a kernel has written
//   heap[codes + heap[rows + row]]     a column of one side of a join's pairs
//   heap[codes + find(index, keys)]    a column of a join's build side, probed inside the scan
#pragma once

#include "gpu/heap.h"
#include "storage/column.h"

namespace sluice::gpu {

// Of a row that has no match.
inline constexpr u32 kNoEntry = ~u32{0};

// Finds a key's entry: its build row if keys are unique, and otherwise a number for `ranges`.
struct KeyIndex {
  enum class Kind : u8 {
    Bitmap,        // Says only whether a key is there.
    RankedBitmap,  // A key's rank numbers it.
    HashTable,     // A slot holds one row of its key, plus one, which numbers it.
  };
  struct Key {
    Encoding encoding;
    bool nulls_are_equal = false;
    HeapArray codes;  // By row. Only a hash table reads them.
  };

  Kind kind = Kind::Bitmap;
  std::vector<Key> keys;
  u32 slots = 0;
  HeapArray table;
  HeapArray rows;    // By rank, or with `ranges` those of each key together.
  HeapArray ranges;  // Where each number's rows start and end. Null unless a key repeats.
  u64 age = 0;       // Of one kind, a scan probes the oldest first.
};

struct ProbeKey {
  ColumnPtr column;
  // For each of its codes, the index's code plus one, or 0. Null where arithmetic gives that.
  std::shared_ptr<const Codes> table;

  bool operator==(const ProbeKey&) const = default;
};

// The entry that each row has: a listed one, that of its keys, or with neither its own.
struct RowMap {
  HeapArray listed;
  std::shared_ptr<const KeyIndex> index;
  std::vector<ProbeKey> keys;

  bool operator==(const RowMap&) const = default;
};

struct DeviceCodes final : RemoteCodes {
  enum class Kind : u8 {
    Stored,  // `codes` at the entry.
    Padded,  // The same, and NULL where there is none.
    Entry,
    HasEntry,
  };

  Kind kind = Kind::Stored;
  HeapArray codes;
  bool is_wide = false;  // Whether each takes two words there.
  RowMap map;

  [[nodiscard]] static const DeviceCodes* of(const Column& column) {
    return static_cast<const DeviceCodes*>(column.remote());
  }
};

[[nodiscard]] inline u32 code_words(const Encoding& encoding) {
  return encoding.width() == sizeof(u64) ? 2 : 1;
}
// Null unless the column has its own code for each row, on the device.
[[nodiscard]] HeapArray own_codes(const Column& column);

struct HeapColumn {
  Encoding encoding;
  ExponentRange exponents;
  ColumnPtr like;
  HeapArray codes;

  [[nodiscard]] ColumnPtr with_rows(u32 rows) const;
};

// Of a column that has its own codes. Throws a `Refusal` if it `pads` and has no code for NULL.
[[nodiscard]] ColumnPtr mapped_column(const ColumnPtr& column, RowMap map, u32 rows, bool pads);
[[nodiscard]] ColumnPtr entry_column(RowMap map, u32 rows);
[[nodiscard]] ColumnPtr has_entry_column(RowMap map, u32 rows);
// For an array of 0 and 1.
[[nodiscard]] ColumnPtr flag_column(HeapArray flags, u32 rows);

// Gives it a code for NULL, unless none is left.
bool make_nullable(Encoding& encoding);

}  // namespace sluice::gpu
