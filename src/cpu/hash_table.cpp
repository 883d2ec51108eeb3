#include <algorithm>
#include <array>

#include "cpu/group_table.h"
#include "plan/key_packing.h"

namespace sluice::cpu {
namespace {

constexpr int kPartitionBits = 7;
constexpr size_t kPartitions = size_t{1} << kPartitionBits;
// Entries that a thread keeps before it spills them: about its share of the last-level cache.
constexpr size_t kKeptBytes = size_t{2} << 20;

u64 hash_key(const u64* key, size_t words) {
  u64 hash = 0;
  for (size_t word = 0; word < words; ++word) {
    const u128 product = u128{hash ^ key[word] ^ 0x2545f4914f6cdd1d} * 0x9e3779b97f4a7c15;
    hash = static_cast<u64>(product) ^ static_cast<u64>(product >> 64);
  }
  return hash;
}

// Entries of a key and a state, stored densely, under an open-addressed index.
class Entries {
 public:
  Entries(size_t key_words, size_t state_words)
      : key_words_(key_words), stride_(key_words + state_words) {}

  [[nodiscard]] size_t stride() const { return stride_; }
  [[nodiscard]] std::span<u64> words() { return std::span(words_).first(size_ * stride_); }

  void reserve(size_t more) {
    if (2 * (size_ + more) <= index_.size()) return;
    index_.assign(std::bit_ceil(2 * (size_ + more)), 0);
    words_.resize(index_.size() / 2 * stride_);
    for (u32 entry = 0; entry < size_; ++entry) {
      size_t slot = home(hash_key(&words_[entry * stride_], key_words_));
      while (index_[slot] != 0) slot = next(slot);
      index_[slot] = entry + 1;
    }
  }

  void prefetch(u64 hash) const { __builtin_prefetch(&index_[home(hash)]); }

  // Returns where the key's entry starts in `words`. Room must have been reserved.
  size_t find_or_add(const u64* key, u64 hash) {
    size_t slot = home(hash);
    for (; index_[slot] != 0; slot = next(slot)) {
      const size_t start = (index_[slot] - 1) * stride_;
      size_t word = 0;
      while (word < key_words_ && words_[start + word] == key[word]) ++word;
      if (word == key_words_) return start;
    }
    const size_t start = size_ * stride_;
    for (size_t word = 0; word < stride_; ++word)
      words_[start + word] = word < key_words_ ? key[word] : 0;
    index_[slot] = static_cast<u32>(++size_);
    return start;
  }

  void clear() {
    size_ = 0;
    std::ranges::fill(index_, 0);
  }

 private:
  [[nodiscard]] size_t home(u64 hash) const { return hash & (index_.size() - 1); }
  [[nodiscard]] size_t next(size_t slot) const { return (slot + 1) & (index_.size() - 1); }

  size_t key_words_;
  size_t stride_;
  size_t size_ = 0;
  Buffer<u64> words_;
  std::vector<u32> index_;  // An entry's number plus one; 0 is free.
};

class HashTable final : public GroupTable {
 public:
  explicit HashTable(const StateLayout& layout)
      : layout_(layout),
        packing_(layout.program.keys, 64),
        entries_(packing_.words, layout.size()),
        keys_(kBatchRows * packing_.words) {}

  void add(std::span<const OperandCodes> keys, const Addends& addends, u32 count) override {
    pack(keys, count);
    entries_.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      hashes_[i] = hash_key(&keys_[i * packing_.words], packing_.words);
      entries_.prefetch(hashes_[i]);
    }
    for (size_t i = 0; i < count; ++i) {
      offsets_[i] = static_cast<u32>(entries_.find_or_add(&keys_[i * packing_.words], hashes_[i]));
    }
    addends.scatter(entries_.words().data() + packing_.words, offsets_.data(), count);
    if (entries_.words().size_bytes() > kKeptBytes) spill();
  }

  void seal() override { spill(); }

  [[nodiscard]] size_t part_count() const override { return kPartitions; }

  [[nodiscard]] plan::Groups merge(std::span<GroupTable* const> tables,
                                   size_t part) const override {
    Entries merged(packing_.words, layout_.size());
    for (GroupTable* table : tables) {
      absorb(std::exchange(static_cast<HashTable*>(table)->partitions_[part].words, {}), merged);
    }
    Buffer<const u64*> records(merged.words().size() / merged.stride());
    for (size_t i = 0; i < records.size(); ++i) records[i] = &merged.words()[i * merged.stride()];
    return {records.size(), packing_.unpack<u64>(records),
            layout_.measures_of(records, packing_.words)};
  }

 private:
  struct Partition {
    Buffer<u64> words;
    size_t merge_at = size_t{1} << 17;
  };

  void pack(std::span<const OperandCodes> keys, u32 count) {
    const size_t words = packing_.words;
    std::fill_n(keys_.begin(), count * words, 0);
    for (const plan::KeyField& field : packing_.fields) {
      keys[field.key].visit([&](const auto* codes) {
        for (size_t i = 0; i < count; ++i) keys_[(i * words) + field.word] |= field.pack(codes[i]);
      });
    }
  }

  void absorb(std::span<const u64> spilled, Entries& into) const {
    into.reserve(spilled.size() / into.stride());
    for (size_t start = 0; start < spilled.size(); start += into.stride()) {
      const u64* const entry = &spilled[start];
      const size_t found = into.find_or_add(entry, hash_key(entry, packing_.words));
      layout_.merge(&into.words()[found + packing_.words], entry + packing_.words);
    }
  }

  void spill() {
    const std::span<const u64> words = entries_.words();
    for (size_t start = 0; start < words.size(); start += entries_.stride()) {
      const auto entry = words.subspan(start, entries_.stride());
      Buffer<u64>& to =
          partitions_[hash_key(entry.data(), packing_.words) >> (64 - kPartitionBits)].words;
      to.insert(to.end(), entry.begin(), entry.end());
    }
    entries_.clear();
    for (Partition& partition : partitions_) {
      if (partition.words.size() > partition.merge_at) merge_repeats(partition);
    }
  }

  // Keeps memory in proportion to the groups rather than the rows.
  void merge_repeats(Partition& partition) const {
    Entries merged(packing_.words, layout_.size());
    absorb(partition.words, merged);
    partition.words.assign(merged.words().begin(), merged.words().end());
    partition.merge_at = std::max(partition.merge_at, 4 * partition.words.size());
  }

  const StateLayout& layout_;
  plan::KeyPacking packing_;
  Entries entries_;
  std::array<Partition, kPartitions> partitions_;
  Buffer<u64> keys_;  // The batch's, row by row.
  BatchArray<u64> hashes_{};
  BatchArray<u32> offsets_{};
};

}  // namespace

std::unique_ptr<GroupTable> make_hash_table(const StateLayout& layout) {
  return std::make_unique<HashTable>(layout);
}

}  // namespace sluice::cpu
