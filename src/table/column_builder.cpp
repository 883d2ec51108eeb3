#include "table/column_builder.h"

#include <algorithm>

#include "table/dictionary_union.h"
#include "table/encode.h"
#include "table/rank_texts.h"
#include "table/recode.h"
#include "table/text_numbers.h"

namespace sluice {

struct ColumnBuilder::Lexicon {
  TextNumbers numbers;
  std::vector<std::shared_ptr<const void>> owners;
  bool has_null = false;
  Buffer<u32> code_of_number;  // Once the column's dictionary is known.

  Buffer<u32> number(std::span<const std::string_view> texts, std::span<const State> states) {
    const size_t known = numbers.texts().size();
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

struct ColumnBuilder::NumberedTexts {
  const Lexicon* lexicon;
  Codes numbers;
};

ColumnBuilder::ColumnBuilder(Type type, size_t parts, Workers& workers)
    : type_(type), workers_(workers), numbers_(parts), texts_(parts), lexicons_(workers.size()) {}
ColumnBuilder::ColumnBuilder(ColumnBuilder&&) noexcept = default;
ColumnBuilder::~ColumnBuilder() = default;

ColumnBuilder::Lexicon& ColumnBuilder::lexicon_of(unsigned thread) {
  // Texts that fill one this large seldom repeat, and sort faster in smaller lots.
  constexpr size_t kLargestLexicon = size_t{1} << 20;
  auto& own = lexicons_[thread];
  if (!own.empty() && own.back()->numbers.texts().size() < kLargestLexicon) return *own.back();
  if (!own.empty()) own.back()->numbers.close();
  return *own.emplace_back(std::make_unique<Lexicon>());
}

void ColumnBuilder::Appender::add(const Vector& values) const {
  if (builder.type_.id != TypeId::Text) {
    builder.numbers_[part].push_back(encode_column(values, builder.workers_));
    return;
  }
  Lexicon& lexicon = builder.lexicon_of(thread);
  const Buffer<u32> numbers = lexicon.number(values.values<std::string_view>(), values.states());
  lexicon.has_null |= std::ranges::count(values.states(), State::Null) != 0;
  Codes codes = lexicon.room_for(numbers.size());
  with_code_type(codes.width(), [&]<typename Code>(Code) {
    std::ranges::transform(numbers, codes.data<Code>(),
                           [](u32 number) { return static_cast<Code>(number); });
  });
  builder.texts_[part].push_back({&lexicon, std::move(codes)});
}

void ColumnBuilder::Appender::add(const Vector& entries, std::span<const i32> indices) const {
  if (builder.type_.id != TypeId::Text) {
    builder.numbers_[part].push_back(encode_column(entries, indices, builder.workers_));
    return;
  }
  // Place 0 of both is for the index -1. An entry that no row uses is left out, like a NULL.
  std::vector<State> in_use(entries.size() + 1, State::Null);
  for (State* const states = in_use.data() + 1; const i32 index : indices) {
    states[index] = State::Valid;
  }
  Lexicon& lexicon = builder.lexicon_of(thread);
  Buffer<u32> numbers =
      lexicon.number(entries.values<std::string_view>(), std::span(in_use).subspan(1));
  numbers.insert(numbers.begin(), 0);
  lexicon.has_null |= in_use.front() == State::Valid;
  Codes codes = lexicon.room_for(indices.size());
  with_code_type(codes.width(), [&]<typename Code>(Code) {
    std::ranges::transform(indices, codes.data<Code>(), [table = numbers.data() + 1](i32 index) {
      return static_cast<Code>(table[index]);
    });
  });
  builder.texts_[part].push_back({&lexicon, std::move(codes)});
}

ColumnPtr ColumnBuilder::finish_text() {
  std::vector<Lexicon*> lexicons;
  for (const auto& own : lexicons_) {
    for (const auto& lexicon : own) lexicons.push_back(lexicon.get());
  }
  std::vector<SortedTexts> sorted(lexicons.size());
  std::vector<Buffer<u32>> places(lexicons.size());
  workers_.for_each(lexicons.size(), [&](size_t index, unsigned) {
    TextNumbers& numbers = lexicons[index]->numbers;
    numbers.close();
    places[index] = sort_distinct_texts(numbers.texts());
    lexicons[index]->owners = {pack_texts(numbers.texts())};
    sorted[index] = numbers.texts();
  });

  DictionaryUnion united = unite_dictionaries(sorted, workers_);
  const auto null_code = static_cast<u32>(united.dictionary.size());
  Encoding encoding{.type = type_, .max_code = null_code - 1};
  encoding.dictionary = std::make_shared<Vector>(std::move(united.dictionary));
  if (std::ranges::any_of(lexicons, &Lexicon::has_null)) encoding.null_code = null_code;
  workers_.for_each(lexicons.size(), [&](size_t index, unsigned) {
    Buffer<u32> table(places[index].size() + 1);
    table[0] = null_code;
    std::ranges::transform(places[index], table.begin() + 1,
                           [&](u32 place) { return united.codes[index][place]; });
    *lexicons[index] = {.code_of_number = std::move(table)};
  });

  std::vector<Recoding> pieces;
  for (const auto& part : texts_) {
    for (const auto& [lexicon, numbers] : part) {
      pieces.push_back({.codes = &numbers, .table = lexicon->code_of_number});
    }
  }
  Codes codes = recode(pieces, encoding, workers_);
  return std::make_shared<Column>(std::move(encoding), std::move(codes), FloatWindow(), workers_);
}

ColumnPtr ColumnBuilder::finish() && {
  // Its pieces are freed on return, and so before the next column is joined.
  ColumnBuilder spent = std::move(*this);
  if (spent.type_.id == TypeId::Text) return spent.finish_text();
  std::vector<ColumnPtr> pieces;
  for (const auto& part : spent.numbers_) pieces.insert(pieces.end(), part.begin(), part.end());
  return concatenate(pieces, spent.workers_);
}

}  // namespace sluice
