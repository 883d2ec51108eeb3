#include "io/text_predicate.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/vectorised.h"
#include "storage/encode/text_numbers.h"
#include "text/characters.h"
#include "text/utf8.h"

namespace sluice::io {
namespace {

// Texts of one kind can stand in for each other, but for the first: an error's message shows the
// text, and a large measure seldom repeats.
constexpr i32 kOwnKind = 0;
constexpr i32 kNullKind = 1;
constexpr i32 kDroppedKind = 2;
constexpr i32 kUnmeasuredKind = 3;
constexpr i32 kFirstKeptKind = 4;
constexpr i32 kKinds = 1024;

void mark_by_state(Buffer<i32>& kinds, const Vector& values, i32 if_null, i32 if_error) {
  const auto marked = [=](i32 kind, State state) {
    return state == State::Valid ? kind : (state == State::Null ? if_null : if_error);
  };
  transform_each(values.states().size(), kinds.data(), marked, kinds.data(),
                 values.states().data());
}

// Arrow's texts lie end to end, and Parquet's with a length between. Either can be checked as one.
bool is_one_run_of_ascii(std::span<const std::string_view> texts) {
  if (texts.empty()) return true;
  const auto address = [](const char* place) { return reinterpret_cast<std::uintptr_t>(place); };
  const auto gap_before = [=](size_t row) {
    return address(texts[row].data()) - address(texts[row - 1].data()) - texts[row - 1].size();
  };
  const std::uintptr_t gap = texts.size() > 1 && gap_before(1) == sizeof(u32) ? sizeof(u32) : 0;
  const auto others = vectorised([=] {
    std::uintptr_t all = 0;
    for (size_t row = 1; row < texts.size(); ++row) all |= gap_before(row) - gap;
    return all;
  });
  return others == 0 &&
         text::is_ascii({texts.front().data(), texts.back().data() + texts.back().size()});
}

// Other text goes on as it is, to fail the check that every column gets.
bool is_utf8(const Vector& texts) {
  const auto values = texts.values<std::string_view>();
  if (texts.states().empty() && is_one_run_of_ascii(values)) return true;
  for (size_t row = 0; row < values.size(); ++row) {
    if (texts.valid(row) && !text::is_ascii(values[row]) && text::find_invalid_utf8(values[row]))
      return false;
  }
  return true;
}

}  // namespace

class TextPredicate::Builder final : public ColumnBuilder {
 public:
  Builder(TextPredicate& predicate, std::unique_ptr<ColumnBuilder> next)
      : predicate_(predicate), next_(std::move(next)) {}

  void add(Place place, const Vector& values) override {
    predicate_.sample(values, &TextPredicate::judge_by_rows);
    if (!predicate_.pays_ || !is_utf8(values)) return next_->add(place, values);
    const Reduced reduced = predicate_.reduce(values);
    next_->add(place, reduced.entries, reduced.indices);
  }

  void add(Place place, const Vector& entries, std::span<const i32> indices) override {
    constexpr size_t kFewEntries = 4096;
    const bool is_large = entries.size() > kFewEntries;
    if (is_large) predicate_.sample(entries, &TextPredicate::judge_by_distinct);
    if (!is_large || !predicate_.pays_ || !is_utf8(entries))
      return next_->add(place, entries, indices);
    const Reduced reduced = predicate_.reduce(entries);
    Buffer<i32> moved(indices.size());
    std::ranges::transform(indices, moved.begin(),
                           [&](i32 index) { return index < 0 ? index : reduced.indices[index]; });
    next_->add(place, reduced.entries, moved);
  }

  ColumnPtr finish() override { return next_->finish(); }

 private:
  TextPredicate& predicate_;
  std::unique_ptr<ColumnBuilder> next_;
};

std::unique_ptr<ColumnBuilder> TextPredicate::before(std::unique_ptr<ColumnBuilder> builder) {
  return std::make_unique<Builder>(*this, std::move(builder));
}

void TextPredicate::sample(const Vector& texts, void (TextPredicate::*judge)(const Vector&)) {
  constexpr u32 kBlocksToASample = 16;
  constexpr size_t kFewTexts = 256;
  if (pays_ || texts.size() <= kFewTexts) return;
  std::unique_lock lock(sampling_);
  const u32 block = blocks_++;
  // Other threads await the first verdict, or else each would keep several blocks meanwhile.
  if (block != 0) lock.unlock();
  if (!pays_ && block % kBlocksToASample == 0) (this->*judge)(texts);
}

// Texts that often repeat are better tested once each, in the dictionary.
void TextPredicate::judge_by_rows(const Vector& texts) {
  TextNumbers numbers;
  Buffer<u32> unused(texts.size());
  numbers.number(texts.values<std::string_view>(), texts.states(), unused.data());
  if (3 * numbers.texts().size() <= texts.size()) return;
  Vector distinct(TypeId::Text, numbers.texts().size());
  std::ranges::copy(numbers.texts(), distinct.values<std::string_view>().begin());
  judge_by_distinct(distinct);
}

void TextPredicate::judge_by_distinct(const Vector& texts) {
  if (is_utf8(texts) && 2 * reduce(texts).entries.size() < texts.size()) pays_ = true;
}

Buffer<i32> TextPredicate::kinds_of(const Vector& texts) const {
  Buffer<i32> kinds(texts.size(), uses_.needs_kept_texts ? kOwnKind : kFirstKeptKind);
  if (uses_.measure) {
    const Vector measures = uses_.measure(texts);
    transform_each(
        kinds.size(), kinds.data(),
        [](i64 measure) {
          const bool is_small = static_cast<u64>(measure) < kKinds - kFirstKeptKind;
          return is_small ? static_cast<i32>(measure) + kFirstKeptKind : kOwnKind;
        },
        measures.values<i64>().data());
    mark_by_state(kinds, measures, kUnmeasuredKind, kOwnKind);
  }
  if (uses_.test) {
    const Vector verdicts = uses_.test(texts);
    transform_each(
        kinds.size(), kinds.data(),
        [](i32 kind, i64 truth) { return truth != 0 ? kind : kDroppedKind; }, kinds.data(),
        verdicts.values<i64>().data());
    mark_by_state(kinds, verdicts, kDroppedKind, kOwnKind);
  }
  mark_by_state(kinds, texts, kNullKind, kNullKind);
  return kinds;
}

TextPredicate::Reduced TextPredicate::reduce(const Vector& texts) const {
  constexpr i32 kNone = -2;
  std::array<i32, kKinds> stand_ins;
  stand_ins.fill(kNone);
  stand_ins[kNullKind] = -1;
  std::vector<u32> rows;
  Buffer<i32> indices = kinds_of(texts);
  for (i32& index : indices) {
    const i32 kind = std::exchange(index, stand_ins[index]);
    if (index != kNone) [[likely]]
      continue;
    index = static_cast<i32>(rows.size());
    if (kind != kOwnKind) stand_ins[kind] = index;
    rows.push_back(static_cast<u32>(&index - indices.data()));
  }
  return {texts.take(rows), std::move(indices)};
}

}  // namespace sluice::io
