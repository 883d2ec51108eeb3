// Every part of a search, against a LIKE that simply tries everything.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "text/automaton.h"
#include "text/characters.h"
#include "text/matcher.h"
#include "text/signatures.h"

namespace sluice::text {
namespace {

constexpr std::u32string_view kAlphabet = U"aabbA kK\u212aiİßẞσςΣsſжЖ日😀";

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  size_t below(size_t bound) { return engine_() % bound; }

  std::u32string text(size_t length) {
    const std::u32string_view letters = kAlphabet.substr(below(kAlphabet.size()), 2 + below(20));
    std::u32string text;
    while (text.size() < length) text += letters[below(letters.size())];
    return text;
  }

  std::u32string part_of(const std::u32string& text) {
    return text.substr(below(text.size() + 1), below(9));
  }

  // One that is likely to match.
  Query like(std::u32string document) {
    const auto letter_case = static_cast<Case>(below(3));
    std::ranges::transform(document, document.begin(), std::cref(CaseMap::to(letter_case)));
    std::u32string like = below(4) == 0 ? U"" : U"%";
    for (size_t pieces = 1 + (below(4) / 2); pieces > 0; --pieces)
      like += part_of(document) + (pieces > 1 || below(4) != 0 ? U"%" : U"");
    for (char32_t& character : like) character = below(12) == 0 ? U'_' : character;
    return {parse_like(encode(like), std::nullopt).value(), letter_case};
  }

  Query query(const std::u32string& document) {
    if (below(2) == 0) return like(document);
    const auto letter_case = static_cast<Case>(below(4) / 2);
    if (below(3) == 0)
      return {Nearby{encode(document.substr(0, 40) + text(1)), below(6)}, letter_case};
    constexpr std::array kJoints = {U"|", U".*", U"[aσ]", U"k?"};
    const std::u32string source = part_of(document) + kJoints[below(4)] + part_of(document);
    return {Regex{encode(source), below(2) == 0}, letter_case};
  }

 private:
  std::mt19937 engine_;
};

// Tracks every length of the text that the pattern so far can cover.
bool is_like(std::u32string text, const Query& query) {
  std::ranges::transform(text, text.begin(), std::cref(CaseMap::to(query.document_case)));
  std::vector<char> covered(text.size() + 1);
  covered[0] = 1;
  const auto& pieces = std::get<Pattern>(query.test).pieces;
  for (const std::u32string& piece : pieces) {
    if (&piece != pieces.data()) std::fill(std::ranges::find(covered, 1), covered.end(), 1);
    for (const char32_t wanted : piece) {
      for (size_t end = text.size(); end > 0; --end)
        covered[end] =
            covered[end - 1] != 0 && (wanted == Pattern::kAny || wanted == text[end - 1]);
      covered[0] = 0;
    }
  }
  return covered.back() != 0;
}

bool accepts(const Automaton& automaton, std::string text) {
  u32 state = automaton.start;
  for (const char byte : text.append(2, static_cast<char>(Automaton::kPadding))) {
    if (state >= automaton.first_open)
      state = automaton.table.at(state + automaton.table[static_cast<u8>(byte)]);
  }
  return automaton.table.at(state + Automaton::kVerdict) != 0;
}

TEST(Pattern, MatchesOnEveryInstructionSetAndAsATable) {
  Random random(1);
  size_t matches = 0;
  for (const i64 target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (int round = 0; round < 1500; ++round) {
      const std::u32string document = random.text(random.below(round % 2 == 0 ? 12 : 150));
      const Query query = random.like(random.below(4) == 0 ? random.text(9) : document);
      const bool expected = is_like(document, query);
      matches += expected ? 1 : 0;
      // On the heap and no longer than it is, so that a sanitizer sees any read past it.
      const std::string bytes = encode(document);
      const std::vector<char> exact(bytes.begin(), bytes.end());
      ASSERT_EQ(Matcher(query).matches({exact.data(), exact.size()}), expected) << round;
      const auto automaton = build_automaton(std::get<Pattern>(query.test), query.document_case);
      if (automaton) {
        ASSERT_EQ(accepts(*automaton, bytes), expected) << round;
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GT(matches, 400U);
}

// The probes pass at nearly every place here, so the matcher changes its method.
TEST(Pattern, MatchesLongPiecesInPeriodicText) {
  Random random(2);
  size_t matches = 0;
  for (int round = 0; round < 200; ++round) {
    std::u32string document;
    while (document.size() < 900) document += random.below(150) == 0 ? U"ЖЖ" : U"aЖ";
    std::u32string like = document.substr(300 + random.below(400), 60 + random.below(90));
    like[random.below(like.size())] = U"_aЖ"[random.below(3)];
    const Query query{parse_like(encode(U"%" + like + U"%" + document.substr(850)), {}).value()};
    const bool expected = is_like(document, query);
    matches += expected ? 1 : 0;
    ASSERT_EQ(Matcher(query).matches(encode(document)), expected) << round;
  }
  EXPECT_GT(matches, 50U);
  EXPECT_LT(matches, 190U);
}

TEST(EditDistance, AgreesWithTheWholeTable) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const std::string a = encode(random.text(random.below(100)));
    const std::string b =
        a.substr(random.below(a.size() + 1)) + encode(random.text(random.below(50)));
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char byte : a) {
      size_t diagonal = row[0]++;
      for (size_t j = 1; j < row.size(); ++j) {
        const size_t replaced = diagonal + (byte == b[j - 1] ? 0 : 1);
        diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
      }
    }
    ASSERT_EQ(EditDistance(a).to(b), row.back()) << round;
  }
}

TEST(Signatures, NeverDropAMatch) {
  Random random(1);
  std::vector<std::string> texts(1300);
  for (std::string& text : texts)
    text = encode(random.text(random.below(random.below(3) == 0 ? 600 : 30)));
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  Workers workers(1);
  const Corpus corpus(views, nullptr, workers);
  u64 bytes = 0;
  for (const Method method : {Method::Frequency, Method::Trigram}) {
    const Signatures signatures{{sign_block(corpus, 0, method)}};
    bytes += signatures.bytes();
    size_t kept_matches = 0;
    size_t dropped = 0;
    for (int round = 0; round < 400; ++round) {
      const Query query = random.query(decode(texts[random.below(texts.size())]));
      const SignatureFilter filter = filter_for(needs_of(query), method);
      if (filter.keys.empty()) continue;
      DocumentSet candidates(corpus.stripes());
      filter_block(signatures.blocks[0], filter, candidates.stripe_words());
      Matcher matcher(query);
      Matcher quicker(query, needs_of(query));
      for (u32 document = 0; document < corpus.stripes() * kStripeDocuments; ++document) {
        const bool matches = document < texts.size() && matcher.matches(texts[document]);
        ASSERT_TRUE(candidates.has(document) ? document < texts.size() : !matches) << round;
        ASSERT_TRUE(!matches || quicker.matches(texts[document])) << round;
        kept_matches += matches ? 1 : 0;
        dropped += document < texts.size() && !candidates.has(document) ? 1 : 0;
      }
    }
    EXPECT_GT(kept_matches, 1000U);
    EXPECT_GT(dropped, 50'000U);
  }
  EXPECT_LE(bytes, corpus.memory_bytes() / 4);
}

// RE2 puts its atoms in lower case by tables of its own.
TEST(Signatures, FoldEveryLetterAsRegularExpressionsDo) {
  const CaseMap& fold = CaseMap::to(Case::Folded);
  for (char32_t letter = 0x80; letter < 0x1f000; ++letter) {
    const bool is_in_cased_script = letter < 0x2e00 || (letter >= 0xfb00 && letter < 0xfb20);
    if (!is_in_cased_script && fold(letter) == letter) continue;
    for (const auto& runs : needs_of(Regex{encode({&letter, 1})}).alternatives) {
      for (const std::u32string& run : runs) {
        for (const char32_t needed : run) ASSERT_EQ(u32{fold(needed)}, u32{fold(letter)});
      }
    }
  }
}

}  // namespace
}  // namespace sluice::text
