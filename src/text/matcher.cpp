#include "text/matcher.h"

#include <algorithm>
#include <functional>

namespace sluice::text {

namespace {

// The longest run of each alternative. None if looking for them would cost more than it saves.
std::vector<PatternMatcher> words_of(const Needs& needs) {
  constexpr size_t kMostWords = 6;
  constexpr size_t kShortestWord = 3;
  constexpr size_t kLongestWord = 8;
  if (needs.alternatives.size() > kMostWords) return {};
  std::vector<PatternMatcher> words;
  for (const Needs::Runs& runs : needs.alternatives) {
    std::u32string word;
    for (const std::u32string& run : runs) word = run.size() > word.size() ? run : word;
    if (word.size() < kShortestWord) return {};
    word.resize(std::min(word.size(), kLongestWord));
    std::ranges::transform(word, word.begin(), std::cref(CaseMap::to(Case::Folded)));
    words.emplace_back(Pattern{{{}, word, {}}}, Case::Folded);
  }
  return words;
}

}  // namespace

Matcher::Matcher(const Query& query, const Needs& needs) : document_case_(query.document_case) {
  if (const auto* pattern = std::get_if<Pattern>(&query.test)) {
    pattern_.emplace(*pattern, document_case_);
  } else if (const auto* regex = std::get_if<Regex>(&query.test)) {
    regex_.emplace(*regex);
    words_ = words_of(needs);
  } else {
    const auto& [target, most] = std::get<Nearby>(query.test);
    distance_.emplace(target);
    most_edits_ = most;
  }
}

bool Matcher::matches(std::string_view document) {
  if (pattern_) return pattern_->matches(document);
  const auto is_held = [&](const PatternMatcher& word) { return word.matches(document); };
  if (!words_.empty() && std::ranges::none_of(words_, is_held)) return false;
  if (document_case_ != Case::Kept) {
    CaseMap::to(document_case_).apply(document, recased_);
    document = recased_;
  }
  return regex_ ? regex_->matches(document) : distance_->is_within(most_edits_, document);
}

}  // namespace sluice::text
