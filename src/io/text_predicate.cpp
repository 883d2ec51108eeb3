#include "io/text_predicate.h"

#include <algorithm>
#include <array>

#include "storage/encode/text_numbers.h"
#include "text/utf8.h"

namespace sluice::io {
namespace {

// Other text goes on as it is, to fail the check that every column gets.
bool is_utf8(const Vector& texts) {
  const auto values = texts.values<std::string_view>();
  for (size_t row = 0; row < values.size(); ++row) {
    if (texts.valid(row) && text::find_invalid_utf8(values[row])) return false;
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

TextPredicate::Reduced TextPredicate::reduce(const Vector& texts) const {
  const Vector verdicts = test_(texts);
  const auto truths = verdicts.values<i64>();
  std::vector<u32> rows;
  std::array<i32, 2> stand_ins = {-1, -1};  // For the dropped, and for the kept.
  Buffer<i32> indices(texts.size(), -1);
  for (u32 row = 0; row < texts.size(); ++row) {
    if (!texts.valid(row)) continue;
    const bool is_kept = verdicts.valid(row) && truths[row] != 0;
    // An error's message shows the text.
    const bool is_needed = verdicts.state(row) == State::Error || (is_kept && needs_kept_texts_);
    i32& stand_in = stand_ins[is_kept ? 1 : 0];
    if (!is_needed && stand_in >= 0) {
      indices[row] = stand_in;
      continue;
    }
    indices[row] = static_cast<i32>(rows.size());
    if (!is_needed) stand_in = indices[row];
    rows.push_back(row);
  }
  return {texts.take(rows), std::move(indices)};
}

}  // namespace sluice::io
