// Each thread numbers its texts across all its parts, so a text that repeats is sorted once for
// each thread, and only those lists are united.
#include <algorithm>

#include "storage/encode/column_builder.h"
#include "storage/encode/dictionary_union.h"
#include "storage/encode/rank_texts.h"
#include "storage/encode/recode.h"
#include "storage/encode/text_numbers.h"
#include "storage/encode/used_entries.h"

namespace sluice {
namespace {

struct Lexicon {
  TextNumbers numbers;
  std::vector<std::shared_ptr<const void>> owners;
  size_t looked_up = 0;
  bool has_null = false;
  Buffer<u32> code_of_number;  // Once the column's dictionary is known.

  // Texts that seldom repeat are numbered and sorted faster in lots that fit the cache.
  [[nodiscard]] bool is_full() {
    const size_t size = numbers.texts().size();
    return size >= (size > looked_up - (looked_up / 48) ? size_t{1} << 16 : size_t{1} << 20);
  }

  Buffer<u32> number(std::span<const std::string_view> texts, std::span<const State> states) {
    const size_t known = numbers.texts().size();
    looked_up += texts.size() - static_cast<size_t>(std::ranges::count(states, State::Null));
    Buffer<u32> result(texts.size());
    numbers.number(texts, states, result.data());
    const auto added = numbers.texts().subspan(known);
    if (!added.empty()) owners.push_back(pack_texts(added));
    return result;
  }

  [[nodiscard]] Codes room_for(size_t rows) {
    return {width_for(numbers.texts().size()), static_cast<u32>(rows)};
  }
};

struct NumberedTexts {
  const Lexicon* lexicon;
  Codes numbers;
};

class TextBuilder final : public ColumnBuilder {
 public:
  TextBuilder(Type type, size_t parts, TextOrder order, Workers& workers)
      : type_(type), order_(order), workers_(workers), parts_(parts), lexicons_(workers.size()) {}

  void add(Place place, const Vector& values) override;
  void add(Place place, const Vector& entries, std::span<const i32> indices) override;
  ColumnPtr finish() override;

 private:
  Lexicon& lexicon_of(unsigned thread);

  Type type_;
  TextOrder order_;
  Workers& workers_;
  std::vector<std::vector<NumberedTexts>> parts_;
  std::vector<std::vector<std::unique_ptr<Lexicon>>> lexicons_;  // By thread.
};

Lexicon& TextBuilder::lexicon_of(unsigned thread) {
  auto& own = lexicons_[thread];
  if (!own.empty() && !own.back()->is_full()) return *own.back();
  if (!own.empty()) own.back()->numbers.close();
  return *own.emplace_back(std::make_unique<Lexicon>());
}

void TextBuilder::add(Place place, const Vector& values) {
  Lexicon& lexicon = lexicon_of(place.thread);
  const Buffer<u32> numbers = lexicon.number(values.values<std::string_view>(), values.states());
  lexicon.has_null |= std::ranges::count(values.states(), State::Null) != 0;
  Codes codes = lexicon.room_for(numbers.size());
  with_code_type(codes.width(), [&]<typename Code>(Code) {
    std::ranges::transform(numbers, codes.data<Code>(),
                           [](u32 number) { return static_cast<Code>(number); });
  });
  parts_[place.part].push_back({&lexicon, std::move(codes)});
}

void TextBuilder::add(Place place, const Vector& entries, std::span<const i32> indices) {
  const UsedEntries used = find_used_entries(indices, entries.size());
  Lexicon& lexicon = lexicon_of(place.thread);
  const Vector texts = entries.take(used.entries);
  const Buffer<u32> numbers = lexicon.number(texts.values<std::string_view>(), {});
  lexicon.has_null |= used.has_null;
  Codes codes = lexicon.room_for(indices.size());
  with_code_type(codes.width(), [&]<typename Code>(Code) {
    CountedVector<Code> table(entries.size() + 1);  // Place 0 is for the index -1.
    for (size_t at = 0; at < numbers.size(); ++at) {
      table[used.entries[at] + 1] = static_cast<Code>(numbers[at]);
    }
    look_up(indices, table.data() + 1, codes.data<Code>());
  });
  parts_[place.part].push_back({&lexicon, std::move(codes)});
}

ColumnPtr TextBuilder::finish() {
  std::vector<Lexicon*> lexicons;
  for (const auto& own : lexicons_) {
    for (const auto& lexicon : own) lexicons.push_back(lexicon.get());
  }
  // Sorting a few costs nothing, and lets later steps rely on their codes.
  constexpr size_t kFewTexts = size_t{1} << 14;
  size_t total = 0;
  for (Lexicon* const lexicon : lexicons) total += lexicon->numbers.texts().size();
  const bool sorts = order_ == TextOrder::Sorted || total <= kFewTexts;
  std::vector<Texts> sorted(lexicons.size());
  std::vector<Buffer<u32>> places(lexicons.size());
  workers_.for_each(lexicons.size(), [&](size_t index, unsigned) {
    TextNumbers& numbers = lexicons[index]->numbers;
    numbers.close();
    sorted[index] = numbers.texts();
    if (!sorts) return;
    places[index] = sort_distinct_texts(numbers.texts());
    lexicons[index]->owners = {pack_texts(numbers.texts())};
  });

  DictionaryUnion united = (sorts ? unite_dictionaries : unite_by_hash)(sorted, workers_);
  if (!sorts) {
    // In one piece, so that a copy of the dictionary's owners is short.
    auto owners = std::make_shared<std::vector<std::shared_ptr<const void>>>();
    for (const Lexicon* const lexicon : lexicons)
      owners->insert(owners->end(), lexicon->owners.begin(), lexicon->owners.end());
    united.dictionary.keep_alive(std::move(owners));
  }
  const auto null_code = static_cast<u32>(united.dictionary.size());
  united.dictionary.set_type(type_);
  Encoding encoding{.type = type_, .max_code = null_code - 1, .is_sorted = sorts};
  encoding.dictionary = std::make_shared<Vector>(std::move(united.dictionary));
  if (std::ranges::any_of(lexicons, &Lexicon::has_null)) encoding.null_code = null_code;
  workers_.for_each(lexicons.size(), [&](size_t index, unsigned) {
    Buffer<u32> table(united.codes[index].size() + 1);
    table[0] = null_code;
    if (!sorts) std::ranges::copy(united.codes[index], table.begin() + 1);
    std::ranges::transform(places[index], table.begin() + 1,
                           [&](u32 place) { return united.codes[index][place]; });
    *lexicons[index] = {.code_of_number = std::move(table)};
  });

  std::vector<Recoding> pieces;
  for (const auto& part : parts_) {
    for (const auto& [lexicon, numbers] : part) {
      pieces.push_back({.codes = &numbers, .table = lexicon->code_of_number});
    }
  }
  Codes codes = recode(pieces, encoding, workers_);
  return std::make_shared<Column>(std::move(encoding), std::move(codes), ExponentRange(), workers_);
}

}  // namespace

std::unique_ptr<ColumnBuilder> make_text_builder(Type type, size_t parts, TextOrder order,
                                                 Workers& workers) {
  return std::make_unique<TextBuilder>(type, parts, order, workers);
}

}  // namespace sluice
