#include "storage/bitmap.h"

#include <numeric>

#include "base/stretches.h"
#include "base/vectorised.h"

namespace sluice {
namespace {

constexpr size_t kStretchWords = size_t{1} << 15;
// So few are soon all there, and then only read.
constexpr u64 kFewMembers = u64{1} << 16;
constexpr size_t kMostPrivateWords = size_t{1} << 20;

}  // namespace

Task<Bitmap> Bitmap::empty(u64 size, Workers& workers) {
  Bitmap bitmap;
  bitmap.set_ = std::make_shared<text::DocumentSet>(0);
  const size_t words = (ceil_div<u64>(size, text::kStripeDocuments) * text::kStripeWords) + 1;
  bitmap.set_->words = co_await filled(words, 0, workers);
  co_return bitmap;
}

Task<Bitmap> Bitmap::of(const Codes& codes, u64 size, Workers& workers) {
  Bitmap bitmap = co_await empty(size, workers);
  Buffer<u32>& words = bitmap.set_->words;
  // Threads that write all over one bitmap take its lines from each other.
  if (size > kFewMembers &&
      words.size() <= std::min<size_t>(codes.size() / workers.size(), kMostPrivateWords)) {
    std::vector<Buffer<u32>> copies(workers.size());
    const Workers::Body mark = [&](size_t index, unsigned thread) {
      copies[thread].resize(words.size(), 0);
      const size_t first = index * kStretchWords;
      codes.visit([own = copies[thread].data(), first,
                   count = std::min(kStretchWords, codes.size() - first)](const auto* all) {
        for (const auto code : std::span(all + first, count)) {
          own[code / 32] |= u32{1} << (code % 32);
        }
      });
    };
    co_await workers.run(ceil_div<size_t>(codes.size(), kStretchWords), mark);
    const Stretches::Body unite = [&](size_t first, size_t count) {
      for (const Buffer<u32>& copy : copies) {
        if (!copy.empty())
          transform_each(count, &words[first], std::bit_or(), &words[first], &copy[first]);
      }
    };
    co_await Stretches(words.size()).run(unite, workers);
    co_return bitmap;
  }
  const Stretches::Body add = [&](size_t first, size_t count) {
    Buffer<u64> own(count);
    codes.read(static_cast<u32>(first), own);
    bitmap.add(own);
  };
  co_await Stretches(codes.size()).run(add, workers);
  co_return bitmap;
}

void Bitmap::add(std::span<const u64> codes) {
  u32* const words = set_->words.data();
  // Keys often come in order, and then a word is written once.
  for (size_t at = 0; at < codes.size();) {
    const u64 word = codes[at] / 32;
    u32 bits = 0;
    for (; at < codes.size() && codes[at] / 32 == word; ++at) bits |= u32{1} << (codes[at] % 32);
    if ((load_relaxed(words[word]) & bits) != bits)
      __atomic_fetch_or(&words[word], bits, __ATOMIC_RELAXED);
  }
}

// How many members come before each stretch.
Task<Buffer<u32>> Bitmap::count_stretches(Workers& workers) {
  const Stretches stretches(set_->words.size(), kStretchWords);
  Buffer<u32> counts(stretches.count() + 1, 0);
  const Stretches::Body count = [&](size_t first, size_t words) {
    u32 members = 0;
    for (const u32 word : std::span(set_->words).subspan(first, words)) members += ones_in(word);
    counts[stretches.index_of(first)] = members;
  };
  co_await stretches.run(count, workers);
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), u32{0});
  set_->count = counts.back();
  co_return counts;
}

Task<Done> Bitmap::count_members(Workers& workers) {
  co_await count_stretches(workers);
  co_return Done{};
}

Task<Done> Bitmap::rank_members(Workers& workers) {
  const Buffer<u32> starts = co_await count_stretches(workers);
  before_.resize(set_->words.size());
  const Stretches::Body number = [&](size_t first, size_t words) {
    u32 members = starts[first / kStretchWords];
    for (size_t word = first; word < first + words; ++word)
      before_[word] = std::exchange(members, members + ones_in(set_->words[word]));
  };
  co_return co_await Stretches(before_.size(), kStretchWords).run(number, workers);
}

Task<Buffer<u32>> Bitmap::members(Workers& workers) {
  const Buffer<u32> starts = co_await count_stretches(workers);
  Buffer<u32> all(count());
  const Stretches::Body list = [&](size_t first, size_t words) {
    u32* out = all.data() + starts[first / kStretchWords];
    for (size_t word = first; word < first + words; ++word) {
      for (u32 bits = set_->words[word]; bits != 0; bits &= bits - 1)
        *out++ = static_cast<u32>(32 * word) + static_cast<u32>(std::countr_zero(bits));
    }
  };
  co_await Stretches(set_->words.size(), kStretchWords).run(list, workers);
  co_return all;
}

void Bitmap::find(std::span<const u64> codes, u32* ranks) const {
  const u32* const words = set_->words.data();
  const u32* const before = before_.data();
  std::ranges::transform(codes, ranks, [=](u64 code) {
    const u32 from_top = words[code / 32] << (31 - (code % 32));
    return (before[code / 32] + ones_in(from_top) - 1) | ((from_top >> 31) - 1);
  });
}

}  // namespace sluice
