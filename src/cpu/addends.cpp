#include "cpu/addends.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace sluice::cpu {
namespace {

using physical::Measure;
using physical::MeasureKind;

u64 combined(Combine combine, u64 a, u64 b) {
  if (combine == Combine::Add) return a + b;
  return combine == Combine::Max ? std::max(a, b) : a | b;
}

// A minimum is the maximum of the codes counted down from the last.
u64 mirror(const physical::GroupProgram& program, const Measure& measure) {
  return program.operands[measure.operand.value_or(0)].encoding.max_code;
}

struct Lane {
  size_t word;
  const u32* values;
};

// A state's count and the word after it, which one instruction adds to.
using Pair = u64 __attribute__((vector_size(16)));
using PairHalves = u32 __attribute__((vector_size(16)));

// How a loop counts its rows: not at all, alone, or along with a first sum that is in word 1.
enum class Counts : u8 { No, Alone, Paired };

// Updating several words in one loop finds each row's state in the cache once.
template <Counts kCounts, size_t kAdds, size_t kMaxes>
void scatter_lanes(u64* table, const u32* offsets, u32 count, const Lane* add_lanes,
                   const Lane* max_lanes) {
  constexpr size_t kPaired = kCounts == Counts::Paired && kAdds != 0 ? 1 : 0;
  std::array<Lane, kAdds> adds;
  std::array<Lane, kMaxes> maxes;
  std::copy_n(add_lanes, kAdds, adds.begin());
  std::copy_n(max_lanes, kMaxes, maxes.begin());
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) {
    u64* const state = table + offsets[i];
    if constexpr (kPaired != 0) {
      Pair pair;
      std::memcpy(&pair, state, sizeof pair);
      pair += std::bit_cast<Pair>(PairHalves{1, 0, adds[0].values[i], 0});
      std::memcpy(state, &pair, sizeof pair);
    } else if constexpr (kCounts != Counts::No) {
      ++state[0];
    }
    for (size_t add = kPaired; add < kAdds; ++add) state[adds[add].word] += adds[add].values[i];
    // A new maximum is rare, so a branch costs less than a store.
    for (const Lane& lane : maxes) {
      if (lane.values[i] > state[lane.word]) [[unlikely]] {
        state[lane.word] = lane.values[i];
      }
    }
  }
}

constexpr size_t kFusedAdds = 3;

template <Counts kCounts, size_t kMaxes>
constexpr std::array kScatterByAdds = {
    scatter_lanes<kCounts, 0, kMaxes>, scatter_lanes<kCounts, 1, kMaxes>,
    scatter_lanes<kCounts, 2, kMaxes>, scatter_lanes<kCounts, kFusedAdds, kMaxes>};

template <Counts kCounts>
constexpr std::array kScatterByMaxes = {kScatterByAdds<kCounts, 0>, kScatterByAdds<kCounts, 1>};

constexpr std::array kScatterByCounts = {
    kScatterByMaxes<Counts::No>, kScatterByMaxes<Counts::Alone>, kScatterByMaxes<Counts::Paired>};

}  // namespace

RowCodes::RowCodes(const physical::GroupProgram& program)
    : keys(program.keys.size()),
      operands(program.operands.size()),
      conditions(program.conditions.size() +
                 static_cast<size_t>(std::ranges::count(program.measures, MeasureKind::Distinct,
                                                        &Measure::kind))) {}

const u32* slots_of(std::span<const physical::Operand> keys,
                    std::span<const OperandCodes* const> codes, u32 count,
                    BatchArray<u32>& scratch) {
  const u32* slots = codes[0]->narrow_codes.data();
  for (size_t key = 1; key < keys.size(); ++key) {
    const auto radix = static_cast<u32>(keys[key].encoding.last_code() + 1);
    simd::append_digit(slots, radix, codes[key]->narrow_codes.data(), count, scratch.data());
    slots = scratch.data();
  }
  return slots;
}

std::vector<const OperandCodes*> pointers_to(std::span<const OperandCodes> codes) {
  std::vector<const OperandCodes*> pointers;
  for (const OperandCodes& each : codes) pointers.push_back(&each);
  return pointers;
}

StateLayout::StateLayout(const physical::GroupProgram& program) : program(program) {
  for (const Measure& measure : program.measures) {
    first_word.push_back(words.size());
    if (measure.is_extreme()) {
      words.push_back(Combine::Max);
      words.insert(words.end(), measure.places - 1, Combine::RunnerUp);
    } else if (measure.kind == MeasureKind::NonFinite) {
      words.push_back(Combine::Or);
    } else {
      words.insert(words.end(), static_cast<size_t>(measure.digits()), Combine::Add);
    }
  }
  first_word.push_back(words.size());
}

void StateLayout::merge(u64* into, const u64* from) const {
  for (size_t word = 0, first_place = 0; word < size(); ++word) {
    if (words[word] == Combine::Max) first_place = word;
    if (words[word] == Combine::Max || words[word] == Combine::RunnerUp) {
      offer(into, first_place, from[word]);
    } else {
      into[word] = combined(words[word], into[word], from[word]);
    }
  }
}

// Whether a value wins a place is often a toss-up, so this does not branch on it.
void StateLayout::offer(u64* state, size_t word, u64 value) const {
  do {
    const u64 held = state[word];
    state[word] = std::max(held, value);
    value = std::min(held, value);
    ++word;
  } while (word < size() && words[word] == Combine::RunnerUp);
}

std::vector<physical::Digits> StateLayout::measures_of(std::span<const u64* const> records,
                                                       size_t key_words) const {
  std::vector<physical::Digits> measures(program.measures.size());
  for (size_t index = 0; index < measures.size(); ++index) {
    const Measure& measure = program.measures[index];
    for (size_t word = first_word[index]; word < first_word[index + 1]; ++word) {
      measures[index].push_back(physical::column_of(
          records, [at = key_words + word](const u64* record) { return record[at]; }));
    }
    if (measure.kind != MeasureKind::Min) continue;
    for (Buffer<u64>& place : measures[index]) {
      for (u64& code : place) code = mirror(program, measure) - code;
    }
  }
  return measures;
}

u32* Addends::Word::own_narrow() {
  narrow_store.resize(std::tuple_size_v<BatchArray<u32>>);
  narrow = narrow_store.data();
  return narrow_store.data();
}

Addends::Addends(const StateLayout& layout) : layout_(layout), words_(layout.size()) {}

void Addends::compute(const RowCodes& rows) {
  const physical::GroupProgram& program = layout_.program;
  const u32 count = rows.count;
  size_t next_distinct = program.conditions.size();
  for (size_t index = 1; index < program.measures.size(); ++index) {
    const Measure& measure = program.measures[index];
    const size_t first = layout_.first_word[index];
    const auto words = std::span(words_).subspan(
        first, measure.is_extreme() ? 1 : layout_.first_word[index + 1] - first);
    switch (measure.kind) {
      case MeasureKind::Count:
      case MeasureKind::Distinct: std::fill_n(words[0].own_narrow(), count, 1); break;
      case MeasureKind::Sum:
        compute_sum(rows.operands[measure.operand.value_or(0)], words, count);
        break;
      case MeasureKind::Min:
      case MeasureKind::Max: compute_extreme(measure, words[0], rows); break;
      default: compute_float(measure, words, rows);
    }
    const u32* const counts = measure.kind == MeasureKind::Distinct
                                  ? rows.conditions[next_distinct++].data()
                                  : rows_that_count(measure, rows);
    if (counts == nullptr) continue;
    for (Word& word : words) {
      if (word.wide != nullptr) {
        for (u32 i = 0; i < count; ++i)
          word.wide_store[i] = counts[i] != 0 ? word.wide_store[i] : 0;
      } else {
        const u32* const values = word.narrow;
        std::transform(values, values + count, counts, word.own_narrow(), std::bit_and{});
      }
    }
  }
}

// All ones for each row that the measure takes, or null if it takes them all.
const u32* Addends::rows_that_count(const Measure& measure, const RowCodes& rows) {
  const u32* const condition =
      measure.condition ? rows.conditions[*measure.condition].data() : nullptr;
  if (!measure.operand || !layout_.program.operands[*measure.operand].bounds.nullable)
    return condition;
  const OperandCodes& codes = rows.operands[*measure.operand];
  const u32 count = rows.count;
  for (u32 i = 0; i < count; ++i) counting_[i] = codes.states[i] == State::Valid ? ~u32{0} : 0;
  if (condition != nullptr) {
    std::transform(condition, condition + count, counting_.begin(), counting_.begin(),
                   std::bit_and{});
  }
  return counting_.data();
}

void Addends::compute_sum(const OperandCodes& codes, std::span<Word> words, u32 count) {
  if (!codes.wide) {
    words[0].narrow = codes.narrow_codes.data();
    return;
  }
  for (int shift = 0; Word& word : words) {
    simd::extract(codes.wide_codes.data(), count, {.bits = 32, .to = shift}, word.own_narrow());
    shift += 32;
  }
}

void Addends::compute_float(const Measure& measure, std::span<Word> words, const RowCodes& rows) {
  const u32 count = rows.count;
  const auto decode = [&](size_t operand, BatchArray<double>& out) {
    rows.operands[operand].visit([&](const auto* codes) {
      simd::reals_of(codes, count, layout_.program.operands[operand].encoding, out.data());
    });
  };
  decode(measure.operand.value_or(0), reals_);
  if (measure.kind == MeasureKind::NonFinite) {
    std::transform(reals_.data(), reals_.data() + count, words[0].own_narrow(),
                   [](double value) { return physical::non_finite_flags(value); });
    return;
  }
  std::vector<u32*> digits;
  for (Word& word : words) digits.push_back(word.own_narrow());
  if (!measure.factor) return simd::float_digits(reals_.data(), count, measure.low, digits);
  decode(*measure.factor, factors_);
  simd::product_digits(reals_.data(), factors_.data(), count, measure.low, digits);
}

void Addends::compute_extreme(const Measure& measure, Word& word, const RowCodes& rows) {
  const OperandCodes& codes = rows.operands[measure.operand.value_or(0)];
  const u32 count = rows.count;
  const bool is_min = measure.kind == MeasureKind::Min;
  const u64 last = mirror(layout_.program, measure);
  if (codes.wide) {
    word.wide_store.resize(kBatchRows);
    word.wide = word.wide_store.data();
    std::ranges::transform(std::span(codes.wide_codes).first(count), word.wide_store.begin(),
                           [=](u64 code) { return is_min ? last - code : code; });
  } else if (is_min) {
    std::ranges::transform(std::span(codes.narrow_codes).first(count), word.own_narrow(),
                           [=](u32 code) { return static_cast<u32>(last) - code; });
  } else {
    word.narrow = codes.narrow_codes.data();
  }
}

bool Addends::has_places(size_t word) const {
  return word + 1 < words_.size() && layout_.words[word + 1] == Combine::RunnerUp;
}

void Addends::scatter(u64* table, const u32* offsets, u32 count) const {
  std::array<Lane, kFusedAdds> adds{};
  Lane max{};
  size_t add_count = 0;
  size_t max_count = 0;
  bool counts = true;
  const auto flush = [&] {
    const bool pairs = add_count != 0 && adds[0].word == 1;
    const Counts how = !counts ? Counts::No : pairs ? Counts::Paired : Counts::Alone;
    kScatterByCounts[static_cast<size_t>(how)][max_count][add_count](table, offsets, count,
                                                                     adds.data(), &max);
    counts = false;
    add_count = max_count = 0;
  };
  for (size_t index = 1; index < words_.size(); ++index) {
    const Word& word = words_[index];
    const Combine combine = layout_.words[index];
    if (combine == Combine::RunnerUp) continue;
    if (has_places(index)) {
      for (u32 i = 0; i < count; ++i) layout_.offer(table + offsets[i], index, word.at(i));
    } else if (word.wide != nullptr || combine == Combine::Or) {
      for (u32 i = 0; i < count; ++i) {
        u64& state = table[offsets[i] + index];
        state = combined(combine, state, word.at(i));
      }
    } else if (combine == Combine::Add) {
      if (add_count == kFusedAdds) flush();
      adds[add_count++] = {index, word.narrow};
    } else {
      if (max_count == 1) flush();
      max = {index, word.narrow};
      max_count = 1;
    }
  }
  flush();
}

void Addends::reduce(u64* state, u32 first, u32 count) const {
  state[0] += count;
  for (size_t index = 1; index < words_.size(); ++index) {
    const Word& word = words_[index];
    const Combine combine = layout_.words[index];
    if (combine == Combine::RunnerUp) continue;
    if (has_places(index)) {
      for (u32 i = 0; i < count; ++i) layout_.offer(state, index, word.at(first + i));
      continue;
    }
    u64 total = 0;
    if (word.wide != nullptr) {
      total = *std::max_element(word.wide + first, word.wide + first + count);
    } else if (combine == Combine::Or) {
      for (u32 i = 0; i < count; ++i) total |= word.narrow[first + i];
    } else {
      total = combine == Combine::Add ? simd::sum(word.narrow + first, count)
                                      : simd::max(word.narrow + first, count);
    }
    state[index] = combined(combine, state[index], total);
  }
}

}  // namespace sluice::cpu
