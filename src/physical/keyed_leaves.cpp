#include "physical/keyed_leaves.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/vectorised.h"

namespace sluice::physical {
namespace {

constexpr u64 kNullTruth = 2;

constexpr u32 kRun = 2048;

// Calls `body(first, count)` for runs of entries. Threads repay their waking only for many.
template <typename Body>
void for_runs(u32 entries, Workers* workers, Body body) {
  constexpr u32 kJob = 64 * kRun;
  const auto take_job = [&](size_t job, unsigned) {
    const u32 end = std::min(entries, static_cast<u32>(job + 1) * kJob);
    for (u32 first = static_cast<u32>(job) * kJob; first < end; first += kRun)
      body(first, std::min(kRun, end - first));
  };
  const u32 jobs = ceil_div(entries, kJob);
  if (workers != nullptr && jobs > 2) return workers->for_each(jobs, take_job);
  for (u32 job = 0; job < jobs; ++job) take_job(job, 0);
}

// A test gives 0, 1 or `kNullTruth`.
u64 result_of(const Leaf& leaf, u64 code) {
  if (const Lookup* const lookup = leaf.lookup.get())
    return lookup->at(lookup->edges.empty() ? static_cast<size_t>(code) : lookup->piece_of(code));
  if (!leaf.is_test()) return code;
  if (code != leaf.column->encoding().null_code)
    return (leaf.range ? leaf.range->holds(code) : leaf.set->holds(code)) ? 1 : 0;
  return leaf.range && leaf.range->on_null ? u64{*leaf.range->on_null} : kNullTruth;
}

// For each entry of the leaf's column.
Codes results_of(const Leaf& leaf, Workers* workers) {
  const Codes& own = leaf.column->codes();
  const bool is_plain = !leaf.is_test() && !leaf.lookup;
  Codes results(is_plain ? own.width() : width_for(leaf.is_test() ? kNullTruth : leaf.last_code()),
                own.size());
  for_runs(own.size(), workers, [&](u32 first, u32 count) {
    if (is_plain) {
      const size_t offset = size_t{first} * own.width();
      std::memcpy(results.data<u8>() + offset, own.data<u8>() + offset,
                  size_t{count} * own.width());
      return;
    }
    std::array<u64, kRun> room;
    const auto run = std::span(room).first(count);
    own.read(first, run);
    if (leaf.lookup && leaf.lookup->edges.empty()) {
      leaf.lookup->codes.visit([run](const auto* all) {
        for (u64& code : run) code = all[code];
      });
    } else {
      for (u64& code : run) code = result_of(leaf, code);
    }
    results.write(first, run);
  });
  return results;
}

// The first and last member, of a set that has some.
std::pair<u32, u32> ends_of(std::span<const u32> words) {
  const auto has_any = [](u32 word) { return word != 0; };
  const auto first = std::ranges::find_if(words, has_any);
  const auto last = std::find_if(words.rbegin(), words.rend(), has_any).base() - 1;
  return {static_cast<u32>((32 * (first - words.begin())) + std::countr_zero(*first)),
          static_cast<u32>((32 * (last - words.begin())) + 31 - std::countl_zero(*last))};
}

// Those whose truth is set, with repeats, if they are one to four. Vectors can compare with them.
template <typename Code>
std::optional<std::array<Code, 4>> few_true_codes(std::span<const u8> truths) {
  std::array<Code, 4> few{};
  size_t count = 0;
  for (size_t code = 0; code < truths.size(); ++code) {
    if (truths[code] == 0) continue;
    if (count == few.size()) return std::nullopt;
    std::fill(few.begin() + count++, few.end(), static_cast<Code>(code));
  }
  return count == 0 ? std::nullopt : std::optional(few);
}

Encoding encoding_of_truths(bool nullable) {
  Encoding encoding{.type = TypeId::Boolean, .max_code = 1};
  if (nullable) encoding.null_code = kNullTruth;
  return encoding;
}

}  // namespace

Leaf through_key(const Leaf& leaf, const ColumnPtr& key, Workers* workers) {
  Leaf result{.column = key, .encoding = leaf.encoding, .bounds = leaf.bounds};
  if (leaf.is_test()) {
    const bool answers_null = leaf.range && leaf.range->on_null;
    result.bounds.nullable = leaf.column->encoding().null_code && !answers_null;
    result.encoding = encoding_of_truths(result.bounds.nullable);
  }
  result.lookup = std::make_shared<Lookup>(
      Lookup{{}, results_of(leaf, workers), leaf.lookup ? leaf.lookup->error_code : std::nullopt});
  return result;
}

Leaf leaf_of_members(const ColumnPtr& column, text::DocumentSetPtr members, bool outside) {
  const Encoding& encoding = column->encoding();
  Leaf leaf{.column = column,
            .bounds = {.range = {0, 1}, .nullable = encoding.null_code.has_value()}};
  if (members->count == 0) {
    leaf.range = {0, encoding.max_code, !outside};
  } else if (const auto [first, last] = ends_of(members->words); last - first < members->count) {
    leaf.range = {first, last - first, outside};
  } else {
    leaf.set = {std::move(members), outside};
  }
  return leaf;
}

KeyFilter::KeyFilter(ColumnPtr key, Workers* workers)
    : key_(std::move(key)),
      workers_(workers),
      codes_(static_cast<u32>(key_->encoding().last_code()) + 1),
      passes_(std::make_shared<text::DocumentSet>(ceil_div(codes_, text::kStripeDocuments))) {
  Buffer<u32>& words = passes_->words;
  std::ranges::fill(words, 0);
  std::fill_n(words.begin(), codes_ / 32, ~u32{0});
  words[codes_ / 32] = (u32{1} << (codes_ % 32)) - 1;
}

// Tests go to bytes first, in a loop that the compiler vectorises. The codes' padding fills a word.
template <typename Code, typename Test>
void KeyFilter::keep_where(const Code* codes, Test passes) {
  for_runs(codes_, workers_, [&](u32 first, u32 count) {
    const size_t bytes = size_t{4} * ceil_div(count, 32U);
    std::array<u64, kRun / 8> truths;
    transform_each(8 * bytes, reinterpret_cast<u8*>(truths.data()), passes, codes + first);
    u8* const bits = reinterpret_cast<u8*>(passes_->words.data()) + (first / 8);
    const auto narrowed = [](u8 before, u64 eight) -> u8 {
      return before & low_bits_of_bytes(eight);
    };
    transform_each(bytes, bits, narrowed, bits, truths.data());
  });
}

void KeyFilter::require(const Leaf& leaf) {
  const Encoding& own = leaf.column->encoding();
  if (leaf.range && own.last_code() == 0 && leaf.range->holds(0)) return;
  const Encoding encoding = leaf.is_test() ? encoding_of_truths(true) : leaf.encoding;
  // A BOOLEAN has two values at most, and TRUE is the greater.
  const u64 truth = encoding.max_code;
  const bool has_truth = encoding.decode({&truth, 1}).integer(0) != 0;
  const auto holds = [&](u64 code) { return has_truth && result_of(leaf, code) == truth; };
  leaf.column->codes().visit([&]<typename Code>(const Code* codes) {
    if (leaf.range) {
      const auto null = static_cast<Code>(own.null_code.value_or(0));
      const auto low = static_cast<Code>(leaf.range->low);
      const auto span = static_cast<Code>(leaf.range->span);
      const u8 outside = leaf.range->outside ? 1 : 0;
      const u8 flips_null = holds(null) != leaf.range->holds(null) ? 1 : 0;
      keep_where(codes, [=](Code code) {
        const u8 inside = static_cast<Code>(code - low) <= span ? 1 : 0;
        return inside ^ outside ^ (code == null ? flips_null : 0);
      });
    } else if (own.last_code() < codes_) {
      Buffer<u8> truths(static_cast<size_t>(own.last_code()) + 1);
      for (size_t code = 0; code < truths.size(); ++code) truths[code] = holds(code) ? 1 : 0;
      if (const auto few = few_true_codes<Code>(truths)) {
        keep_where(codes, [few = *few](Code code) {
          return u8{code == few[0]} | u8{code == few[1]} | u8{code == few[2]} | u8{code == few[3]};
        });
      } else {
        keep_where(codes, [all = truths.data()](Code code) { return all[code]; });
      }
    } else {
      keep_where(codes, holds);
    }
  });
}

std::optional<Leaf> KeyFilter::finish() && {
  const Encoding& encoding = key_->encoding();
  const bool null_passes = encoding.null_code && passes_->has(codes_ - 1);
  if (null_passes) passes_->words[(codes_ - 1) / 32] ^= u32{1} << ((codes_ - 1) % 32);
  passes_->count = vectorised([words = std::span<const u32>(passes_->words)] {
    u32 count = 0;
    for (const u32 word : words) count += static_cast<u32>(std::popcount(word));
    return count;
  });
  if (passes_->count > encoding.max_code && (null_passes || !encoding.null_code))
    return std::nullopt;
  Leaf leaf = leaf_of_members(key_, passes_, false);
  if (!leaf.range) return null_passes ? as_lookup() : leaf;
  if (encoding.null_code) leaf.range->on_null = null_passes;
  leaf.bounds.nullable = false;
  return leaf;
}

// For when NULL passes, which a set cannot say.
Leaf KeyFilter::as_lookup() const {
  Codes codes(1, codes_);
  for (u32 code = 0; code < codes_; ++code)
    codes.data<u8>()[code] = code + 1 == codes_ || passes_->has(code) ? 1 : 0;
  return {.column = key_,
          .lookup = std::make_shared<Lookup>(Lookup{{}, std::move(codes)}),
          .encoding = encoding_of_truths(false),
          .bounds = {.range = {0, 1}}};
}

}  // namespace sluice::physical
