#include "text/regex.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <functional>

#include "text/characters.h"

namespace sluice::text {
namespace {

constexpr size_t kMostAtoms = 128;

using Groups = std::array<re2::StringPiece, kLastGroup + 1>;

RE2::Options options_of(const Regex& regex) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(!regex.ignores_case);
  options.set_dot_nl(regex.dot_matches_newline);
  options.set_literal(regex.is_literal);
  return options;
}

// RE2 folds three further characters into these, which no case mapping connects with them.
void add_runs(std::string_view atom, Needs::Runs& runs) {
  runs.emplace_back();
  for (const char32_t character : decode(atom)) {
    if (character == 0x390 || character == 0x3b0 || character == 0xfb06) {
      runs.emplace_back();
    } else {
      runs.back() += character;
    }
  }
}

// RE2 knows which sets of atoms, its lower-case strings, can make a match. It answers only for a
// given set, so this asks what follows from leaving some out.
class Atoms {
 public:
  explicit Atoms(const Regex& regex) {
    int id = 0;
    if (filter_.Add(regex.source, options_of(regex), &id) == RE2::NoError) filter_.Compile(&texts);
  }

  [[nodiscard]] bool may_match_without(const std::vector<int>& absent) const {
    std::vector<int> present;
    for (int atom = 0; atom < std::ssize(texts); ++atom) {
      if (std::ranges::find(absent, atom) == absent.end()) present.push_back(atom);
    }
    std::vector<int> possible;
    filter_.AllPotentials(present, &possible);
    return !possible.empty();
  }

  std::vector<std::string> texts;

 private:
  re2::FilteredRE2 filter_{1};  // Atoms of any length.
};

}  // namespace

RegexMatcher::RegexMatcher(const Regex& regex)
    : compiled_(std::make_shared<RE2>(regex.source, options_of(regex))) {}

const std::string& RegexMatcher::fault() const { return compiled_->error(); }

bool RegexMatcher::matches(std::string_view text) const {
  return compiled_->ok() && RE2::PartialMatch(text, *compiled_);
}

bool RegexMatcher::matches_whole(std::string_view text) const {
  return RE2::FullMatch(text, *compiled_);
}

std::string_view RegexMatcher::extract(std::string_view text, int group) const {
  Groups groups;
  if (group < 0 || group > compiled_->NumberOfCapturingGroups() ||
      !compiled_->Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), group + 1))
    return {};
  return {groups[group].data(), groups[group].size()};
}

int RegexMatcher::groups() const { return compiled_->NumberOfCapturingGroups(); }

bool RegexMatcher::find(std::string_view text, size_t from,
                        std::span<std::string_view> found) const {
  // An empty text needs an address too, or its groups would seem absent.
  if (text.empty()) text = "";
  std::vector<Groups::value_type> groups(found.size());
  if (!compiled_->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(),
                        static_cast<int>(groups.size())))
    return false;
  std::ranges::transform(groups, found.begin(),
                         [](auto group) { return std::string_view(group.data(), group.size()); });
  return true;
}

// As RE2's own, but the caller holds the result, and so can count its memory.
void RegexMatcher::replace(std::string_view text, std::string_view with, bool everywhere,
                           const std::function<void(std::string_view)>& write) const {
  const int last_group = RE2::MaxSubmatch(with);
  Groups groups;
  std::string replacement;
  size_t done = 0;
  bool has_matched = false;
  for (size_t from = 0;
       last_group <= compiled_->NumberOfCapturingGroups() && (everywhere || !has_matched) &&
       compiled_->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), last_group + 1);) {
    const auto start = static_cast<size_t>(groups[0].data() - text.data());
    // An empty match just after another does not count.
    if (has_matched && groups[0].empty() && start == done) {
      if (from == text.size()) break;
      next_character(text, from);
      continue;
    }
    replacement.clear();
    if (!compiled_->Rewrite(&replacement, with, groups.data(), last_group + 1) && !everywhere)
      break;
    write(text.substr(done, start - done));
    write(replacement);
    from = done = start + groups[0].size();
    has_matched = true;
  }
  write(text.substr(done));
}

std::string escape_regex(std::string_view text) { return RE2::QuoteMeta(text); }

std::optional<char32_t> set_options(Regex& regex, std::string_view letters) {
  for (const char32_t letter : decode(letters)) {
    switch (letter) {
      case 'c':
      case 'i': regex.ignores_case = letter == 'i'; break;
      case 'l': regex.is_literal = true; break;
      case 'm':
      case 'n':
      case 'p':
      case 's': regex.dot_matches_newline = letter == 's'; break;
      case ' ':
      case '\t':
      case '\n': break;
      default: return letter;
    }
  }
  return std::nullopt;
}

// The atoms that no match lacks, and a set of others of which every match has one.
Needs needs_of(const Regex& regex) {
  const Atoms atoms(regex);
  if (atoms.texts.empty() || atoms.texts.size() > kMostAtoms) return {};
  Needs::Runs required;
  std::vector<int> choices;
  for (int atom = 0; atom < std::ssize(atoms.texts); ++atom) {
    if (atoms.may_match_without({atom})) {
      choices.push_back(atom);
    } else {
      add_runs(atoms.texts[atom], required);
    }
  }
  if (atoms.may_match_without(choices)) return {{required}, true};

  // Short atoms tell least, so they are dropped first.
  std::ranges::sort(choices, std::greater{}, [&](int atom) { return atoms.texts[atom].size(); });
  for (auto place = std::ssize(choices) - 1; place >= 0; --place) {
    std::vector<int> fewer = choices;
    fewer.erase(fewer.begin() + place);
    if (!atoms.may_match_without(fewer)) choices = std::move(fewer);
  }
  Needs needs{.in_any_case = true};
  for (const int atom : choices)
    add_runs(atoms.texts[atom], needs.alternatives.emplace_back(required));
  return needs;
}

}  // namespace sluice::text
