#include "plan/keyed_leaves.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace sluice::plan {
namespace {

constexpr u64 kNullTruth = 2;

// Calls `body(first, results)` with the leaf's codes for runs of its column's entries. A test
// gives 0, 1 or `kNullTruth`.
template <typename Body>
void for_results(const Leaf& leaf, Workers* workers, Body body) {
  constexpr u32 kRun = 2048;
  constexpr u32 kJob = 16 * kRun;
  const Column& column = *leaf.column;
  const std::optional<u64> null = column.encoding().null_code;
  const auto test = [&](std::span<u64> codes, const auto& holds, std::optional<bool> on_null) {
    const u64 for_null = on_null ? u64{*on_null} : kNullTruth;
    for (u64& code : codes) code = code == null ? for_null : u64{holds.holds(code)};
  };
  const auto take_job = [&](size_t job, unsigned) {
    std::array<u64, kRun> room;
    const u32 end = std::min(column.rows(), static_cast<u32>(job + 1) * kJob);
    for (u32 first = static_cast<u32>(job) * kJob; first < end; first += kRun) {
      const auto codes = std::span(room).first(std::min(kRun, end - first));
      column.codes().read(first, codes);
      if (leaf.range) test(codes, *leaf.range, leaf.range->on_null);
      if (leaf.set) test(codes, *leaf.set, std::nullopt);
      if (const Lookup* const lookup = leaf.lookup.get()) {
        lookup->codes.visit([&](const auto* results) {
          for (u64& code : codes)
            code = results[lookup->edges.empty() ? code : lookup->piece_of(code)];
        });
      }
      body(first, codes);
    }
  };
  const u32 jobs = ceil_div(column.rows(), kJob);
  if (workers != nullptr && jobs > 1) return workers->for_each(jobs, take_job);
  for (u32 job = 0; job < jobs; ++job) take_job(job, 0);
}

Encoding encoding_of_truths(bool nullable) {
  Encoding encoding{.type = TypeId::Boolean, .max_code = 1};
  if (nullable) encoding.null_code = kNullTruth;
  return encoding;
}

}  // namespace

Leaf through_key(const Leaf& leaf, const ColumnPtr& key, Workers* workers) {
  Leaf result{.column = key, .encoding = leaf.encoding, .facts = leaf.facts};
  if (leaf.is_test()) {
    const bool answers_null = leaf.range && leaf.range->on_null;
    result.facts.nullable = leaf.column->encoding().null_code && !answers_null;
    result.encoding = encoding_of_truths(result.facts.nullable);
  }
  Codes codes(width_for(leaf.is_test() ? kNullTruth : leaf.last_code()), leaf.column->rows());
  for_results(leaf, workers, [&](u32 first, std::span<const u64> run) { codes.write(first, run); });
  result.lookup = std::make_shared<Lookup>(
      Lookup{{}, std::move(codes), leaf.lookup ? leaf.lookup->error_code : std::nullopt});
  return result;
}

KeyFilter::KeyFilter(ColumnPtr key, Workers* workers)
    : key_(std::move(key)),
      workers_(workers),
      passes_(static_cast<size_t>(key_->encoding().last_code()) + 1, 1) {}

void KeyFilter::require(const Leaf& leaf) {
  const Encoding& own = leaf.column->encoding();
  if (leaf.range && own.last_code() == 0 && leaf.range->holds(0)) return;
  const Encoding encoding = leaf.is_test() ? encoding_of_truths(true) : leaf.encoding;
  // A BOOLEAN has two values at most, and TRUE is the greater.
  const u64 truth = encoding.max_code;
  const bool has_truth = encoding.decode({&truth, 1}).integer(0) != 0;
  for_results(leaf, workers_, [&](u32 first, std::span<const u64> run) {
    u8* const passes = &passes_[first];
    for (size_t at = 0; at < run.size(); ++at)
      passes[at] &= static_cast<u8>(has_truth && run[at] == truth);
  });
}

std::optional<Leaf> KeyFilter::finish() const {
  const Encoding& encoding = key_->encoding();
  const bool null_passes = encoding.null_code && passes_.back() != 0;
  const std::string_view values(reinterpret_cast<const char*>(passes_.data()),
                                static_cast<size_t>(encoding.max_code) + 1);
  const size_t first = std::min(values.find('\1'), values.size());
  const size_t end = std::min(values.find('\0', first), values.size());
  if (values.find('\1', end) != std::string_view::npos) return null_passes ? as_lookup() : as_set();
  if (end - first == values.size() && (null_passes || !encoding.null_code)) return std::nullopt;
  CodeRange range =
      first == end ? CodeRange{0, encoding.max_code, true} : CodeRange{first, end - first - 1};
  if (encoding.null_code) range.on_null = null_passes;
  return Leaf{.column = key_, .range = range, .facts = {.range = {0, 1}}};
}

Leaf KeyFilter::as_set() const {
  const auto codes = static_cast<u32>(passes_.size());
  const auto set = std::make_shared<text::DocumentSet>(ceil_div(codes, text::kStripeDocuments));
  std::ranges::fill(set->words, 0);
  for (u32 first = 0; first < codes; first += 8) {
    u64 eight = 0;
    std::memcpy(&eight, &passes_[first], std::min(8U, codes - first));
    // The product gathers each byte's low bit in its top byte.
    const auto bits = static_cast<u32>((eight * 0x0102040810204080) >> 56);
    set->words[first / 32] |= bits << (first % 32);
  }
  for (const u32 word : set->words) set->count += static_cast<u32>(std::popcount(word));
  return {.column = key_,
          .set = CodeSet{set},
          .facts = {.range = {0, 1}, .nullable = key_->encoding().null_code.has_value()}};
}

Leaf KeyFilter::as_lookup() const {
  Codes codes(1, static_cast<u32>(passes_.size()));
  std::ranges::copy(passes_, codes.data<u8>());
  return {.column = key_,
          .lookup = std::make_shared<Lookup>(Lookup{{}, std::move(codes)}),
          .encoding = encoding_of_truths(false),
          .facts = {.range = {0, 1}}};
}

}  // namespace sluice::plan
