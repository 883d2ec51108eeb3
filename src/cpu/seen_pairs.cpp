#include "cpu/seen_pairs.h"

#include "cpu/row_packing.h"

namespace sluice::cpu {
namespace {

constexpr u64 kTopBit = u64{1} << 63;
// The rows whose misses of the cache overlap.
constexpr u32 kAhead = 32;
// A search starts with these slots, which share a cache line or two.
constexpr size_t kBucketSlots = 4;

u64 load(const u64* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

enum class Claim : u8 { Other, Known, New };

// Each word is written once. A thread that loses any word gives up, and the winner of the last has
// matched them all, so nothing waits and a slot never holds a mixture of pairs.
template <typename Count>
Claim claim(u64* slot, const BatchArray<u64>* packed, size_t row, Count words) {
  bool won = false;
  for (size_t word = 0; word < words; ++word) {
    const u64 wanted = packed[word][row] | kTopBit;
    u64 held = load(slot + word);
    won = held == 0 && __atomic_compare_exchange_n(slot + word, &held, wanted, false,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (!won && held != wanted) return Claim::Other;
  }
  return won ? Claim::New : Claim::Known;
}

template <typename Count>
bool is_in_bucket(const u64* bucket, const BatchArray<u64>* packed, size_t row, Count words) {
  bool found = false;
  for (size_t slot = 0; slot < kBucketSlots; ++slot) {
    u64 difference = 0;
    for (size_t word = 0; word < words; ++word)
      difference |= load(bucket + (slot * words) + word) ^ (packed[word][row] | kTopBit);
    found |= difference == 0;
  }
  return found;
}

}  // namespace

SeenPairs::SeenPairs(const physical::GroupProgram& program, const physical::Measure& measure,
                     double density)
    : program_(program), measure_(measure), set_(program, measure, density, 64) {}

Task<Done> SeenPairs::clear(Workers& workers) {
  constexpr size_t kStretchWords = size_t{1} << 18;
  if (overflowed_.exchange(false)) set_.grow();
  const u64 size = set_.is_bitmap ? ceil_div<u64>(set_.slots, 64) : set_.slots * set_.packing.words;
  if (size > words_.max_size()) throw std::bad_alloc();
  words_ = Buffer<u64>(static_cast<size_t>(size));
  const Workers::Body clear_stretch = [&](size_t stretch, unsigned) {
    const size_t first = stretch * kStretchWords;
    std::fill_n(&words_[first], std::min(kStretchWords, words_.size() - first), 0);
  };
  co_return co_await workers.run(ceil_div(words_.size(), kStretchWords), clear_stretch);
}

void SeenPairs::add(const RowCodes& rows, BatchArray<u32>& is_new) {
  const size_t operand = measure_.operand.value_or(0);
  const OperandCodes& codes = rows.operands[operand];
  if (measure_.condition) {
    is_new = rows.conditions[*measure_.condition];
  } else {
    is_new.fill(~u32{0});
  }
  for (u32 row = 0; program_.operands[operand].bounds.nullable && row < rows.count; ++row)
    is_new[row] = codes.states[row] == State::Valid ? is_new[row] : 0;
  std::vector<const OperandCodes*> parts = pointers_to(rows.keys);
  parts.push_back(&codes);
  set_.is_bitmap ? add_bits(parts, rows.count, is_new.data())
                 : add_hashed(parts, rows.count, is_new.data());
}

void SeenPairs::add_bits(std::span<const OperandCodes* const> parts, u32 count, u32* marks) {
  BatchArray<u32> scratch;
  const u32* const slots = slots_of(set_.parts, parts, count, scratch);
  u64* const words = words_.data();
  // Rows are listed first, so that the loads need not wait for a branch on the last one.
  BatchArray<u32> unseen;
  u32 listed = 0;
  for (u32 row = 0; row < count; ++row) {
    unseen[listed] = row;
    listed +=
        static_cast<u32>(~load(words + (slots[row] / 64)) >> (slots[row] % 64)) & marks[row] & 1;
  }
  std::fill_n(marks, count, 0);
  for (const u32 row : std::span(unseen).first(listed)) {
    const u64 bit = u64{1} << (slots[row] % 64);
    if ((__atomic_fetch_or(words + (slots[row] / 64), bit, __ATOMIC_RELAXED) & bit) == 0)
      marks[row] = ~u32{0};
  }
}

void SeenPairs::add_hashed(std::span<const OperandCodes* const> parts, u32 count, u32* marks) {
  Buffer<BatchArray<u64>> packed(set_.packing.words);
  for (const physical::KeyField& field : set_.packing.fields) {
    parts[field.key]->visit(
        [&](const auto* codes) { simd::deposit(codes, count, field, packed[field.word].data()); });
  }
  const auto mask = static_cast<size_t>(set_.slots - 1);
  const u64 probes = u64{kBucketSlots} * set_.probes();
  u64* const table = words_.data();
  with_small_count<2>(packed.size(), [&](auto words) {
    BatchArray<size_t> homes;
    for (u32 row = 0; row < count; ++row) {
      u64 hash = 0;
      for (size_t word = 0; word < words; ++word) hash = mix_hash(hash, packed[word][row]);
      homes[row] = static_cast<size_t>(hash) & mask & ~(kBucketSlots - 1);
      if (row < kAhead) __builtin_prefetch(table + (homes[row] * words));
    }
    // The pairs that are in their first bucket are found without a branch.
    BatchArray<u32> unseen;
    u32 listed = 0;
    for (u32 row = 0; row < count; ++row) {
      __builtin_prefetch(table + (homes[std::min(row + kAhead, count - 1)] * words));
      const u64* const bucket = table + (homes[row] * words);
      unseen[listed] = row;
      listed += marks[row] & (is_in_bucket(bucket, packed.data(), row, words) ? 0 : 1);
      marks[row] = 0;
    }
    for (const u32 row : std::span(unseen).first(listed)) {
      const bool spills = load(table + ((homes[row] + kBucketSlots - 1) * words)) != 0;
      __builtin_prefetch(table + (((homes[row] + (spills ? kBucketSlots : 0)) & mask) * words));
    }
    for (const u32 row : std::span(unseen).first(listed)) {
      Claim result = Claim::Other;
      for (u64 probe = 0; probe < probes && result == Claim::Other; ++probe)
        result = claim(table + (((homes[row] + probe) & mask) * words), packed.data(), row, words);
      if (result == Claim::Other) {
        overflowed_ = true;
        return;
      }
      marks[row] = result == Claim::New ? ~u32{0} : 0;
    }
  });
}

}  // namespace sluice::cpu
