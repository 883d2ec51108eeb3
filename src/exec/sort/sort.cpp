#include "exec/sort/sort.h"

#include <algorithm>
#include <numeric>

#include "base/stretches.h"
#include "exec/sort/radix_sort.h"
#include "storage/encode/encode.h"

namespace sluice::exec {
namespace {

constexpr size_t kRunRows = size_t{1} << 16;

// A key as numbers that sort upwards, with NULLs in their place.
struct SortCodes {
  Buffer<u64> codes;
  int bits = 0;
};

SortCodes sort_codes(Vector values, const SortKey& key) {
  if (values.type().is_real()) {
    // -0.0 ties with 0.0.
    for (double& value : values.values<double>()) value += 0.0;
  }
  std::optional<Encoded> affine = encode_affine(values);
  const bool has_room = affine && affine->encoding.max_code != ~u64{0};
  auto [encoding, codes] = has_room ? std::move(*affine) : encode_dictionary(values);
  const u64 first = key.nulls_first && encoding.null_code ? 1 : 0;
  for (u64& code : codes) {
    if (code != encoding.null_code) {
      code = first + (key.descending ? encoding.max_code - code : code);
    } else if (key.nulls_first) {
      code = 0;
    }
  }
  return {std::move(codes), bits_in(encoding.last_code())};
}

// Packs neighbouring keys into one number while they fit, so most comparisons read one.
std::vector<SortCodes> packed(std::vector<SortCodes> keys) {
  std::vector<SortCodes> words;
  for (SortCodes& key : keys) {
    if (words.empty() || words.back().bits + key.bits > 63) {
      words.push_back(std::move(key));
      continue;
    }
    SortCodes& word = words.back();
    std::ranges::transform(word.codes, key.codes, word.codes.begin(),
                           [bits = key.bits](u64 high, u64 low) { return (high << bits) | low; });
    word.bits += key.bits;
  }
  return words;
}

struct Entry {
  u64 first_word;
  u32 row;
};

struct Precedes {
  std::span<const SortCodes> later_words;

  bool operator()(const Entry& a, const Entry& b) const {
    if (a.first_word != b.first_word) return a.first_word < b.first_word;
    for (const SortCodes& word : later_words) {
      if (word.codes[a.row] != word.codes[b.row]) return word.codes[a.row] < word.codes[b.row];
    }
    return a.row < b.row;
  }
};

// The rows that the first key alone does not put after `wanted` others.
Buffer<u32> contenders(const SortCodes& first_key, size_t wanted) {
  Buffer<u64> best(wanted);
  std::ranges::partial_sort_copy(first_key.codes, best);
  Buffer<u32> rows;
  for (u32 row = 0; row < first_key.codes.size(); ++row) {
    if (first_key.codes[row] <= best.back()) rows.push_back(row);
  }
  return rows;
}

// Up to here, a pass for each few bits costs less than comparing does.
bool suits_radix_sort(std::span<const SortCodes> words, size_t wanted) {
  constexpr int kMostBits = 130;
  constexpr size_t kFewRows = 512;
  const size_t rows = words.front().codes.size();
  int bits = 0;
  for (const SortCodes& word : words) bits += word.bits;
  return bits <= kMostBits && rows > kFewRows && wanted > rows / 16;
}

template <typename Key>
Task<Done> sort_by_word(SortCodes word, Buffer<u32>& places, Workers& workers) {
  Buffer<Key> keys(places.size());
  const Stretches::Body fetch = [&](size_t first, size_t count) {
    for (size_t at = first; at < first + count; ++at)
      keys[at] = static_cast<Key>(word.codes[places[at]]);
  };
  co_await Stretches(places.size()).run(fetch, workers);
  word.codes = {};
  co_return co_await radix_sort(keys, places, word.bits, workers);
}

// The last word first, as each sort keeps the order of the one before among its ties.
Task<Buffer<u32>> sort_by_radix(std::vector<SortCodes> words, size_t wanted, Workers& workers) {
  Buffer<u32> places = co_await places_from(0, words.front().codes.size(), workers);
  for (; !words.empty(); words.pop_back()) {
    const auto sort = words.back().bits <= 32 ? sort_by_word<u32> : sort_by_word<u64>;
    co_await sort(std::move(words.back()), places, workers);
  }
  places.resize(wanted);
  co_return places;
}

}  // namespace

// Sorts runs in parallel, then merges them in pairs. No run keeps more than `wanted` rows.
Task<Buffer<u32>> sort_rows(Batch values, std::span<const SortKey> keys, u64 wanted,
                            Workers& workers) {
  if (values.rows == 0) co_return Buffer<u32>();
  // Coding text means sorting it, so later keys are coded only for the rows that they can decide.
  if (keys.size() > 1 && wanted != 0 && wanted < values.rows / 16) {
    const Buffer<u32> rows =
        contenders(sort_codes(values.columns[0], keys[0]), static_cast<size_t>(wanted));
    if (rows.size() < values.rows / 2) {
      Buffer<u32> places = co_await sort_rows(values.take(rows), keys, wanted, workers);
      for (u32& place : places) place = rows[place];
      co_return places;
    }
  }
  std::vector<SortCodes> words(keys.size());
  const Workers::Body encode = [&](size_t key, unsigned) {
    words[key] = sort_codes(std::move(values.columns[key]), keys[key]);
  };
  if (values.rows < kRunRows) {
    for (size_t key = 0; key < keys.size(); ++key) encode(key, 0);
  } else {
    co_await workers.run(keys.size(), encode);
  }
  words = packed(std::move(words));
  const Precedes precedes{std::span(words).subspan(1)};
  const auto kept = static_cast<size_t>(std::min<u64>(wanted, values.rows));
  if (suits_radix_sort(words, kept))
    co_return co_await sort_by_radix(std::move(words), kept, workers);

  std::vector<Buffer<Entry>> runs(ceil_div(values.rows, kRunRows));
  const Workers::Body sort_run = [&](size_t index, unsigned) {
    Buffer<Entry>& run = runs[index];
    for (size_t row = index * kRunRows; row < std::min((index + 1) * kRunRows, values.rows);
         ++row) {
      run.push_back({words.front().codes[row], static_cast<u32>(row)});
    }
    if (kept < run.size()) {
      std::ranges::nth_element(run, run.begin() + static_cast<std::ptrdiff_t>(kept), precedes);
      run.resize(kept);
    }
    std::ranges::sort(run, precedes);
  };
  co_await workers.run(runs.size(), sort_run);

  size_t gap = 1;
  const Workers::Body merge_pair = [&](size_t pair, unsigned) {
    Buffer<Entry>& left = runs[2 * gap * pair];
    const Buffer<Entry> right = std::move(runs[(2 * gap * pair) + gap]);
    Buffer<Entry> merged(left.size() + right.size());
    std::ranges::merge(left, right, merged.begin(), cancellable(precedes));
    merged.resize(std::min(merged.size(), kept));
    left = std::move(merged);
  };
  for (; gap < runs.size(); gap *= 2)
    co_await workers.run(ceil_div(runs.size(), gap) / 2, merge_pair);

  Buffer<u32> places(runs.front().size());
  std::ranges::transform(runs.front(), places.begin(), &Entry::row);
  co_return places;
}

}  // namespace sluice::exec
