#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "cpu/cpu.h"
#include "text/matcher.h"
#include "text/simd.h"

namespace sluice::cpu {
namespace {

using Phase = physical::SearchProgram::Phase;
using text::kStripeDocuments;
using text::kStripeWords;

constexpr u32 kMorselStripes = 4;

// The words of a set for some stripes.
std::span<u32> words_of(text::DocumentSet& set, size_t first_stripe, size_t most_stripes) {
  const std::span<u32> rest = set.stripe_words().subspan(first_stripe * kStripeWords);
  return rest.first(std::min(rest.size(), most_stripes * kStripeWords));
}

// Candidates lie far apart, so each is fetched while earlier ones are tested.
void verify(const physical::SearchProgram& program, u32 first, text::Matcher& matcher,
            std::span<u32> matches) {
  constexpr size_t kAhead = 8;
  const auto documents = program.corpus->run(first, kMorselStripes * kStripeDocuments);
  const bool are_long = program.corpus->bytes > u64{64} * program.corpus->size();
  std::array<u16, kMorselStripes * kStripeDocuments> listed;
  size_t count = documents.size();
  if (program.candidates) {
    count = 0;
    for (u32 word = 0; word < matches.size(); ++word) {
      for (u32 bits = program.candidates->words[(first / 32) + word]; bits != 0; bits &= bits - 1) {
        listed[count] = static_cast<u16>((32 * word) + std::countr_zero(bits));
        __builtin_prefetch(&documents[listed[count++]]);
      }
    }
  } else {
    std::iota(listed.begin(), listed.end(), u16{0});
  }
  if (const text::PatternMatcher* const pattern = matcher.pattern();
      pattern != nullptr && pattern->knows_its_end()) {
    for (const u16 document : std::span(listed).first(std::exchange(count, 0))) {
      listed[count] = document;
      count += pattern->may_end_well(documents[document]) ? 1 : 0;
    }
  }
  std::ranges::fill(matches, 0);
  const auto prefetch = [&](size_t i) {
    constexpr size_t kLongLines = 6;
    const std::string_view document = documents[listed[i]];
    are_long ? text::prefetch<kLongLines>(document) : text::prefetch(document);
  };
  for (size_t i = 0; i < std::min(count, kAhead); ++i) prefetch(i);
  for (size_t i = 0; i < count; ++i) {
    if (i + kAhead < count) prefetch(i + kAhead);
    matches[listed[i] / 32] |= u32{matcher.matches(documents[listed[i]])} << (listed[i] % 32);
  }
}

size_t morsels_of(const physical::SearchProgram& program) {
  const text::Corpus& corpus = *program.corpus;
  return program.phase == Phase::Verify ? ceil_div(corpus.stripes(), kMorselStripes)
                                        : corpus.blocks();
}

Task<physical::Searched> sign(const physical::SearchProgram& program, Workers& workers) {
  const auto signatures = std::make_shared<text::Signatures>();
  signatures->blocks.resize(program.corpus->blocks());
  const Workers::Body sign_block = [&](size_t block, unsigned) {
    signatures->blocks[block] =
        text::sign_block(*program.corpus, static_cast<u32>(block), program.method);
  };
  co_await workers.run(morsels_of(program), sign_block);
  co_return physical::Searched{.signatures = signatures};
}

}  // namespace

unsigned busy_threads(const physical::SearchProgram& program, unsigned threads) {
  return static_cast<unsigned>(std::min<size_t>(threads, morsels_of(program)));
}

Task<physical::Searched> run(const physical::SearchProgram& program, Workers& workers) {
  if (program.phase == Phase::Sign) co_return co_await sign(program, workers);
  const auto found = std::make_shared<text::DocumentSet>(program.corpus->stripes());
  std::atomic<u32> count = 0;
  std::vector<std::unique_ptr<text::Matcher>> matchers(workers.size());
  const Workers::Body search_morsel = [&](size_t morsel, unsigned thread) {
    const u32 stripes = program.phase == Phase::Filter ? text::kBlockStripes : kMorselStripes;
    const std::span<u32> words = words_of(*found, morsel * stripes, stripes);
    if (program.phase == Phase::Filter) {
      text::filter_block(program.signatures->blocks[morsel], program.filter, words);
    } else {
      if (!matchers[thread])
        matchers[thread] = std::make_unique<text::Matcher>(program.query, program.needs);
      verify(program, static_cast<u32>(morsel) * stripes * kStripeDocuments, *matchers[thread],
             words);
    }
    if (const u32 own = text::simd::count_bits(words)) count += own;
  };
  co_await workers.run(morsels_of(program), search_morsel);
  found->count = count;
  co_return physical::Searched{found};
}

}  // namespace sluice::cpu
