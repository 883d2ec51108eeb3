#pragma once

#include "exec/join/word_index.h"
#include "storage/code_map.h"
#include "storage/column.h"

namespace sluice::exec::join {

// Numbers the distinct keys of a join's build side, without decoding any. A key's codes are packed
// into one word. Where they do not fit, some are numbered first, and that number is packed instead.
class KeyIndex {
 public:
  struct Key {
    ColumnPtr column;
    bool nulls_are_equal = false;
  };

  // Without keys, every row has the same one.
  static Task<KeyIndex> build(std::vector<Key> keys, u32 rows, Workers& workers);

  // Every number is below this.
  [[nodiscard]] u32 numbers() const { return stages_.back().index.numbers(); }
  [[nodiscard]] u32 distinct() const { return stages_.back().index.distinct(); }
  [[nodiscard]] bool may_drop_rows() const;
  [[nodiscard]] bool is_hashed() const { return is_hashed_; }

  // For each row of columns like the keys, or `kNoRow` if no build row has its key.
  Task<Buffer<u32>> find(std::vector<ColumnPtr> columns, u32 rows, Workers& workers) const;
  Task<Buffer<u32>> find_own(Workers& workers) const;

 private:
  // A key, or after those the number that an earlier stage gives.
  struct Digit {
    size_t source = 0;
    u128 radix = 1;
  };
  struct Stage {
    std::vector<Digit> digits;
    WordIndex index;
  };
  struct Reader {
    std::vector<ColumnPtr> columns;
    std::vector<CodeMap> maps;
  };

  Task<Reader> reader_of(std::vector<ColumnPtr> columns, Workers& workers) const;
  [[nodiscard]] std::vector<ColumnPtr> own_columns() const;
  // Clears the entry of `found` for a row that can have no match.
  void pack(const Stage& stage, const Reader& reader, u32 first, std::span<u64> words,
            u8* found) const;
  Task<Done> add_stage(std::vector<Digit> digits, const Reader& reader, Workers& workers);

  std::vector<Key> keys_;
  u32 rows_ = 0;
  std::vector<Stage> stages_;
  bool is_hashed_ = false;
};

}  // namespace sluice::exec::join
