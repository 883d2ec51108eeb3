#include "cpu/addends.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "base/vectorised.h"
#include "physical/merge/fixed_point.h"

namespace sluice::cpu {
namespace {

using physical::Measure;
using physical::MeasureKind;

u64 combined(Combine combine, u64 a, u64 b) {
  if (combine == Combine::Add) return a + b;
  return combine == Combine::Max ? std::max(a, b) : a | b;
}

// A minimum is the maximum of the codes counted down from the last.
void mirror(std::span<u64> codes, const physical::Operand& operand) {
  for (u64& code : codes) code = operand.encoding.max_code - code;
}

void offer_pair(u64* state, u64 first, u64 tiebreak) {
  if (first < state[0] || (first == state[0] && tiebreak <= state[1])) [[likely]] {
    return;
  }
  state[0] = first;
  state[1] = tiebreak;
}

// From digits with signs to those that `MeasureKind::FloatSum` promises.
void carry_and_bias(physical::Digits& digits, std::span<const u64> counts) {
  for (size_t place = 0; place + 1 < digits.size(); ++place) {
    for (size_t group = 0; group < counts.size(); ++group) {
      digits[place + 1][group] += static_cast<u64>(static_cast<i64>(digits[place][group]) >> 32);
      digits[place][group] &= 0xffffffff;
    }
  }
  for (size_t group = 0; group < counts.size(); ++group)
    digits.back()[group] += counts[group] << 31;
}

constexpr auto kGreater = [](u64 a, u64 b) { return std::max(a, b); };

template <typename Operation>
u64 fold_wide(const u64* values, u32 count, Operation operation) {
  return vectorised([=] {
    u64 total = 0;
    for (size_t i = 0; i < count; ++i) total = operation(total, values[i]);
    return total;
  });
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

// For neighbouring words from `first` on, two of which one instruction adds to.
template <bool kCounts, size_t kWords>
void scatter_wide(u64* table, size_t first, std::span<const u32> offsets, const u64* const* addends,
                  ReadAhead* ahead) {
  std::array<const u64*, kWords> own;
  std::copy_n(addends, kWords, own.begin());
  for (size_t start = 0; start < offsets.size(); start += ReadAhead::kStepRows) {
    if (ahead != nullptr) ahead->step();
    const size_t end = std::min(start + ReadAhead::kStepRows, offsets.size());
#pragma GCC unroll 2
    for (size_t i = start; i < end; ++i) {
      u64* const state = table + offsets[i];
      if constexpr (kCounts) ++state[0];
      for (size_t word = 0; word + 1 < kWords; word += 2) {
        Pair pair;
        std::memcpy(&pair, state + first + word, sizeof pair);
        pair += Pair{own[word][i], own[word + 1][i]};
        std::memcpy(state + first + word, &pair, sizeof pair);
      }
      if constexpr (kWords % 2 != 0) state[first + kWords - 1] += own[kWords - 1][i];
    }
  }
}

constexpr size_t kFusedWideAdds = 6;

template <bool kCounts>
constexpr std::array kScatterWide = {
    scatter_wide<kCounts, 1>, scatter_wide<kCounts, 2>, scatter_wide<kCounts, 3>,
    scatter_wide<kCounts, 4>, scatter_wide<kCounts, 5>, scatter_wide<kCounts, kFusedWideAdds>};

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
      if (measure.second) words.push_back(Combine::Tiebreak);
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
    if (word + 1 < size() && words[word + 1] == Combine::Tiebreak) {
      offer_pair(into + word, from[word], from[word + 1]);
      ++word;
    } else if (words[word] == Combine::Max || words[word] == Combine::RunnerUp) {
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
  std::map<std::array<std::optional<size_t>, 2>, size_t> counts;  // By condition and operand.
  for (size_t index = 0; index < measures.size(); ++index) {
    const Measure& measure = program.measures[index];
    for (size_t word = first_word[index]; word < first_word[index + 1]; ++word) {
      measures[index].push_back(physical::column_of(
          records, [at = key_words + word](const u64* record) { return record[at]; }));
    }
    for (size_t place = 0; measure.kind == MeasureKind::Min && place < measure.places; ++place)
      mirror(measures[index][place], program.operands[measure.operand.value()]);
    if (measure.is_extreme() && measure.second)
      mirror(measures[index].back(), program.operands[*measure.second]);
    if (measure.kind == MeasureKind::Count)
      counts.emplace(std::array{measure.condition, measure.operand}, index);
  }
  for (size_t index = 0; index < measures.size(); ++index) {
    const Measure& measure = program.measures[index];
    if (!measure.is_float_sum()) continue;
    const bool nullable = program.operands[measure.operand.value()].bounds.nullable;
    const size_t count = counts.at({measure.condition, nullable ? measure.operand : std::nullopt});
    carry_and_bias(measures[index], measures[count].front());
  }
  return measures;
}

u32* Addends::Word::own_narrow() {
  narrow_store.resize(sizeof(BatchArray<u32>) / sizeof(u32));
  narrow = narrow_store.data();
  return narrow_store.data();
}

u64* Addends::Word::own_wide() {
  wide_store.resize(kBatchRows);
  wide = wide_store.data();
  return wide_store.data();
}

Addends::Addends(const StateLayout& layout)
    : layout_(layout), words_(layout.size()), digits_(layout.size()), digit_store_(layout.size()) {}

void Addends::total(const RowCodes& rows, u64* state) {
  compute(rows, state);
  reduce(state, 0, rows.count);
}

void Addends::compute(const RowCodes& rows, u64* state) {
  read_ = {};
  ahead_ = rows.ahead;
  const physical::GroupProgram& program = layout_.program;
  const u32 count = rows.count;
  size_t next_distinct = program.conditions.size();
  for (size_t index = 1; index < program.measures.size(); ++index) {
    const Measure& measure = program.measures[index];
    const size_t operand = measure.operand.value_or(0);
    const size_t first = layout_.first_word[index];
    const auto words = std::span(words_).subspan(first, layout_.first_word[index + 1] - first);
    switch (measure.kind) {
      case MeasureKind::Count:
      case MeasureKind::Distinct: {
        const u32* const counts = measure.kind == MeasureKind::Distinct
                                      ? rows.conditions[next_distinct++].data()
                                      : rows_that_count(measure, rows);
        u32* const ones = words[0].own_narrow();
        if (counts == nullptr) std::fill_n(ones, count, 1);
        if (counts != nullptr) transform_each(count, ones, [](u32 own) { return own & 1; }, counts);
        continue;
      }
      case MeasureKind::Sum: compute_sum(rows.operands[operand], words, count); break;
      case MeasureKind::Min:
      case MeasureKind::Max:
        compute_extreme(operand, measure.kind == MeasureKind::Min, words[0], rows);
        if (measure.second) compute_extreme(*measure.second, true, words[1], rows);
        break;
      case MeasureKind::NonFinite: compute_flags(measure, words[0], rows); continue;
      default: compute_float(index, rows, state); continue;
    }
    const u32* const counts = rows_that_count(measure, rows);
    if (counts == nullptr) continue;
    const auto or_zero = []<typename T>(T addend, u32 own) { return own != 0 ? addend : T{0}; };
    for (Word& word : words) {
      if (const u64* const wide = word.wide)
        transform_each(count, word.own_wide(), or_zero, wide, counts);
      if (const u32* const narrow = word.narrow)
        transform_each(count, word.own_narrow(), or_zero, narrow, counts);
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
  const auto if_valid = [](State state) { return state == State::Valid ? ~u32{0} : 0; };
  transform_each(count, counting_.data(), if_valid, codes.states.data());
  if (condition != nullptr)
    transform_each(count, counting_.data(), std::bit_and{}, condition, counting_.data());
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

std::span<const double> Addends::reals_of(size_t operand, const RowCodes& rows,
                                          double* scratch) const {
  const OperandCodes& own = rows.operands[operand];
  if (own.reals != nullptr) return {own.reals, rows.count};
  const std::span<double> out(scratch, rows.count);
  own.visit(
      [&](const auto* codes) { layout_.program.operands[operand].encoding.decode(codes, out); });
  return out;
}

void Addends::compute_flags(const Measure& measure, Word& word, const RowCodes& rows) {
  const double* reals = reals_of(measure.operand.value(), rows, products_.values.data()).data();
  if (const u32* const counts = rows_that_count(measure, rows)) {
    const auto or_zero = [](double value, u32 own) { return own != 0 ? value : 0; };
    transform_each(rows.count, products_.values.data(), or_zero, reals, counts);
    reals = products_.values.data();
  }
  word.narrow = nullptr;
  const auto is_special = [](double value) { return u64{!(std::abs(value) < INFINITY)}; };
  if (union_of(rows.count, is_special, reals) == 0) return;
  std::transform(reals, reals + rows.count, word.own_narrow(), physical::non_finite_flags);
}

const Units& Addends::units_of(const Measure& measure, size_t operand, const RowCodes& rows) {
  constexpr size_t kNone = ~size_t{0};
  const std::vector<physical::Operand>& operands = layout_.program.operands;
  const size_t first = measure.operand.value();
  const std::array wanted{operand, measure.condition.value_or(kNone),
                          operands[first].bounds.nullable ? first : kNone};
  if (read_[newest_] != wanted) newest_ = 1 - newest_;
  Units& units = units_[newest_];
  if (std::exchange(read_[newest_], wanted) == wanted) return units;
  units.read(reals_of(operand, rows, units.values.data()),
             physical::unit_of(operands[operand].bounds.exponents), rows_that_count(measure, rows));
  return units;
}

void Addends::compute_float(size_t index, const RowCodes& rows, u64* state) {
  const Measure& measure = layout_.program.measures[index];
  const size_t first = layout_.first_word[index];
  const size_t places = layout_.first_word[index + 1] - first;
  const std::span<const u64*> digits = std::span(digits_).subspan(first, places);
  std::ranges::fill(digits, nullptr);
  const auto add = [&](const Units& units) {
    for (int step = 0; state != nullptr && ahead_ != nullptr && step < 3; ++step) ahead_->step();
    state != nullptr ? add_up_digits(units, {state + first, places})
                     : cut_digits(units, digits, std::span(digit_store_).subspan(first, places));
  };
  const Units& own = units_of(measure, measure.operand.value(), rows);
  if (measure.second) {
    products_.multiply(own, units_of(measure, *measure.second, rows), errors_);
    add(products_);
    add(errors_);
  } else {
    add(own);
  }
  for (size_t place = 0; place < places; ++place) words_[first + place].wide = digits[place];
}

void Addends::compute_extreme(size_t operand, bool is_min, Word& word, const RowCodes& rows) const {
  const OperandCodes& codes = rows.operands[operand];
  const auto mirrored = [last = layout_.program.operands[operand].encoding.max_code]<typename Code>(
                            Code code) -> Code { return static_cast<Code>(last) - code; };
  if (codes.wide) {
    word.wide = codes.wide_codes.data();
    if (is_min) transform_each(rows.count, word.own_wide(), mirrored, codes.wide_codes.data());
  } else {
    word.narrow = codes.narrow_codes.data();
    if (is_min) transform_each(rows.count, word.own_narrow(), mirrored, codes.narrow_codes.data());
  }
}

Combine Addends::after(size_t word) const {
  return word + 1 < words_.size() ? layout_.words[word + 1] : Combine::Add;
}

size_t Addends::scatter_other(size_t index, u64* table, const u32* offsets, u32 count,
                              bool& counts) const {
  const Word& word = words_[index];
  u64* const own = table + index;
  if (after(index) == Combine::Tiebreak) {
    for (u32 i = 0; i < count; ++i)
      offer_pair(own + offsets[i], word.at(i), words_[index + 1].at(i));
    return 2;
  }
  if (after(index) == Combine::RunnerUp) {
    for (u32 i = 0; i < count; ++i) layout_.offer(table + offsets[i], index, word.at(i));
  } else if (layout_.words[index] == Combine::Or) {
    for (u32 i = 0; i < count; ++i) own[offsets[i]] |= word.narrow[i];
  } else if (layout_.words[index] == Combine::Max) {
    const u64* const values = word.wide;
    for (u32 i = 0; i < count; ++i) own[offsets[i]] = std::max(own[offsets[i]], values[i]);
  } else {
    std::array<const u64*, kFusedWideAdds> addends{};
    size_t taken = 0;
    for (size_t next = index; taken < addends.size() && next < words_.size() &&
                              layout_.words[next] == Combine::Add && words_[next].wide != nullptr;)
      addends[taken++] = words_[next++].wide;
    const auto& by_words = std::exchange(counts, false) ? kScatterWide<true> : kScatterWide<false>;
    by_words[taken - 1](table, index, {offsets, count}, addends.data(), ahead_);
    return taken;
  }
  return 1;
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
    if (word.is_zero()) continue;
    if (word.wide != nullptr || combine == Combine::Or || after(index) >= Combine::RunnerUp) {
      index += scatter_other(index, table, offsets, count, counts) - 1;
    } else if (combine == Combine::Add) {
      if (add_count == kFusedAdds) flush();
      adds[add_count++] = {index, word.narrow};
    } else {
      if (max_count == 1) flush();
      max = {index, word.narrow};
      max_count = 1;
    }
  }
  if (counts || add_count + max_count != 0) flush();
}

void Addends::reduce(u64* state, u32 first, u32 count) const {
  state[0] += count;
  for (size_t index = 1; index < words_.size(); ++index) {
    const Word& word = words_[index];
    const Combine combine = layout_.words[index];
    if (word.is_zero() || combine == Combine::Tiebreak) continue;
    if (after(index) == Combine::RunnerUp) {
      for (u32 i = 0; i < count; ++i) layout_.offer(state, index, word.at(first + i));
      continue;
    }
    u64 total = 0;
    if (word.wide != nullptr) {
      total = combine == Combine::Add ? fold_wide(word.wide + first, count, std::plus{})
                                      : fold_wide(word.wide + first, count, kGreater);
    } else if (combine == Combine::Or) {
      for (u32 i = 0; i < count; ++i) total |= word.narrow[first + i];
    } else {
      total = combine == Combine::Add ? simd::sum(word.narrow + first, count)
                                      : simd::max(word.narrow + first, count);
    }
    if (after(index) != Combine::Tiebreak) {
      state[index] = combined(combine, state[index], total);
    } else if (total >= state[index]) {
      for (u32 i = first; i < first + count; ++i)
        offer_pair(state + index, word.at(i), words_[index + 1].at(i));
    }
  }
}

}  // namespace sluice::cpu
