#include "exec/join/key_index.h"

#include "base/stretches.h"
#include "storage/cardinality.h"
#include "storage/gather.h"

namespace sluice::exec::join {
namespace {

constexpr size_t kBatch = WordIndex::kBatch;
constexpr u128 kWords = u128{1} << 64;

template <typename Body>
void for_key_batches(size_t first, size_t count, Body body) {
  std::array<u64, kBatch> words;
  std::array<u8, kBatch> found;
  for (size_t start = first; start < first + count; start += kBatch) {
    found.fill(1);
    body(static_cast<u32>(start), std::span(words).first(std::min(kBatch, first + count - start)),
         found.data());
  }
}

}  // namespace

bool KeyIndex::may_drop_rows() const {
  return std::ranges::any_of(
      keys_, [](const Key& key) { return !key.nulls_are_equal && key.column->nulls() != 0; });
}

std::vector<ColumnPtr> KeyIndex::own_columns() const {
  std::vector<ColumnPtr> columns;
  for (const Key& key : keys_) columns.push_back(key.column);
  return columns;
}

Task<KeyIndex::Reader> KeyIndex::reader_of(std::vector<ColumnPtr> columns, Workers& workers) const {
  Reader reader{std::move(columns)};
  for (size_t key = 0; key < keys_.size(); ++key) {
    const Encoding& own = keys_[key].column->encoding();
    ColumnPtr& column = reader.columns[key];
    if (column->encoding().dictionary != own.dictionary)
      column = co_await with_short_dictionary(column, workers);
    reader.maps.push_back(
        co_await CodeMap::between(column->encoding(), own, keys_[key].nulls_are_equal, workers));
  }
  co_return reader;
}

void KeyIndex::pack(const Stage& stage, const Reader& reader, u32 first, std::span<u64> words,
                    u8* found) const {
  if (stage.digits.empty()) std::ranges::fill(words, 0);
  std::array<u64, kBatch> room;
  for (const Digit& digit : stage.digits) {
    const bool is_first = &digit == &stage.digits.front();
    const std::span<u64> values = is_first ? words : std::span(room).first(words.size());
    if (digit.source < keys_.size()) {
      reader.columns[digit.source]->codes().read(first, values);
      reader.maps[digit.source].apply(values, found);
    } else {
      const Stage& earlier = stages_[digit.source - keys_.size()];
      std::array<u32, kBatch> numbers;
      pack(earlier, reader, first, values, found);
      earlier.index.find(values, numbers.data());
      for (size_t at = 0; at < values.size(); ++at) {
        found[at] &= static_cast<u8>(numbers[at] != kNoRow);
        values[at] = numbers[at] == kNoRow ? 0 : numbers[at];
      }
    }
    const auto radix = static_cast<u64>(digit.radix);
    for (size_t at = 0; !is_first && at < words.size(); ++at)
      words[at] = (words[at] * radix) + values[at];
  }
}

Task<Done> KeyIndex::add_stage(std::vector<Digit> digits, const Reader& reader, Workers& workers) {
  // Up to here a table for every row is small enough, and counting the keys first would not pay.
  constexpr u32 kFewRows = u32{1} << 18;
  Stage stage{std::move(digits)};
  u128 range = 1;
  for (const Digit& digit : stage.digits) range *= digit.radix;
  u64 expected = rows_;
  if (!WordIndex::uses_bitmap(range, rows_)) {
    is_hashed_ = true;
    std::vector<const Codes*> codes;
    for (const Key& key : keys_) codes.push_back(&key.column->codes());
    if (rows_ > kFewRows)
      expected = static_cast<u64>(std::min<double>(rows_, measure_cardinality(codes, workers) + 1));
  }
  std::atomic<bool> fits = false;
  const Stretches::Body add = [&](size_t first, size_t count) {
    for_key_batches(first, count, [&](u32 start, std::span<u64> words, u8* found) {
      pack(stage, reader, start, words, found);
      size_t kept = 0;
      for (size_t at = 0; at < words.size(); ++at) {
        words[kept] = words[at];
        kept += found[at];
      }
      if (fits && !stage.index.add(words.first(kept))) fits = false;
    });
  };
  for (; !fits.exchange(true); expected *= 2) {
    stage.index = co_await WordIndex::make(range, expected, workers);
    co_await Stretches(rows_).run(add, workers);
  }
  co_await stage.index.finish(workers);
  stages_.push_back(std::move(stage));
  co_return Done{};
}

Task<KeyIndex> KeyIndex::build(std::vector<Key> keys, u32 rows, Workers& workers) {
  KeyIndex index;
  index.keys_ = std::move(keys);
  index.rows_ = rows;
  const Reader reader = co_await index.reader_of(index.own_columns(), workers);
  std::vector<Digit> rest;
  for (const Key& key : index.keys_)
    rest.push_back({rest.size(), u128{key.column->encoding().last_code()} + 1});
  // A number has 32 bits at most, so each stage either shortens the widest digit or packs two.
  while (true) {
    std::ranges::stable_sort(rest, std::greater(), &Digit::radix);
    std::vector<Digit> packed;
    u128 range = 1;
    std::erase_if(rest, [&](const Digit& digit) {
      if (digit.radix > kWords / range) return false;
      range *= packed.emplace_back(digit).radix;
      return true;
    });
    co_await index.add_stage(std::move(packed), reader, workers);
    if (rest.empty()) co_return index;
    rest.push_back({index.keys_.size() + index.stages_.size() - 1, std::max(index.numbers(), 1U)});
  }
}

Task<Buffer<u32>> KeyIndex::find(std::vector<ColumnPtr> columns, u32 rows, Workers& workers) const {
  const Reader reader = co_await reader_of(std::move(columns), workers);
  Buffer<u32> numbers(rows);
  const Stretches::Body look_up = [&](size_t first, size_t count) {
    for_key_batches(first, count, [&](u32 start, std::span<u64> words, u8* found) {
      u32* const own = &numbers[start];
      pack(stages_.back(), reader, start, words, found);
      stages_.back().index.find(words, own);
      for (size_t at = 0; at < words.size(); ++at) own[at] |= u32{found[at]} - 1;
    });
  };
  co_await Stretches(rows).run(look_up, workers);
  co_return numbers;
}

Task<Buffer<u32>> KeyIndex::find_own(Workers& workers) const {
  return find(own_columns(), rows_, workers);
}

}  // namespace sluice::exec::join
