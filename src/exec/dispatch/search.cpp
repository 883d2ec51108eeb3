#include "exec/dispatch/search.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "route/search.h"

namespace sluice::exec {
namespace {

using Phase = physical::SearchProgram::Phase;
using text::Method;

// For tests and benchmarks.
std::optional<Method> forced_method() {
  const char* const name = std::getenv("SLUICE_SEARCH");
  if (name == nullptr || *name == '\0') return std::nullopt;
  const auto known = std::ranges::find(text::kMethodNames, name);
  if (known == text::kMethodNames.end()) {
    fail(ErrorKind::Unsupported, "SLUICE_SEARCH is \"{}\", and not frequency, trigram or direct",
         name);
  }
  return static_cast<Method>(known - text::kMethodNames.begin());
}

route::Prospect choose(const physical::SearchProgram& program, const text::Index& index,
                       bool may_build) {
  const auto prospect_of = [&](Method method) {
    route::Prospect prospect{method, text::filter_for(program.needs, method)};
    if (prospect.filter.keys.empty()) return route::Prospect();
    if (const auto signatures = index.signatures(method))
      prospect.passing = text::sample(*index.corpus(), *signatures, prospect.filter);
    return prospect;
  };
  if (const std::optional<Method> forced = forced_method()) return prospect_of(*forced);
  std::vector<route::Prospect> prospects = {prospect_of(Method::Trigram)};
  // A second sample would take longer than any better method could save.
  const std::optional<text::Passing> by_trigrams = prospects.front().passing;
  if (!by_trigrams || by_trigrams->bytes > 0.2) prospects.push_back(prospect_of(Method::Frequency));
  return route::choose_method(std::move(prospects), *index.corpus(), program.query, may_build);
}

// For EXPLAIN: the set that lets the most rows through.
text::DocumentSetPtr loosest_answer(const physical::SearchProgram& program, bool negated) {
  if (program.candidates && !negated) return program.candidates;
  const auto set = std::make_shared<text::DocumentSet>(program.corpus->stripes());
  std::ranges::fill(set->stripe_words(), negated ? 0 : ~u32{0});
  set->count = negated ? 0 : program.corpus->size();
  return set;
}

}  // namespace

Task<text::DocumentSetPtr> find_matches(const physical::Search& search, text::Index& index,
                                        Dispatcher& dispatcher) {
  if (!dispatcher.explains()) {
    if (text::DocumentSetPtr known = index.answer_in_use(search.query)) co_return known;
  }
  const text::Corpus& corpus = *index.corpus();
  SearchReport report{.documents = corpus.size(), .text_bytes = corpus.memory_bytes()};
  physical::SearchProgram program{.corpus = index.corpus(),
                                  .query = search.query,
                                  .needs = text::needs_of(search.query),
                                  .source = search.source};
  const bool may_build = index.count_search() || dispatcher.signs_at_once();
  route::Prospect chosen = choose(program, index, may_build);
  if (chosen.method != Method::Direct && !chosen.passing) {
    program.phase = Phase::Sign;
    program.method = chosen.method;
    physical::Searched built = co_await dispatcher.run(program, report.build.emplace());
    index.keep(chosen.method, std::move(built.signatures));
    chosen = choose(program, index, false);
  }
  report.method = program.method = chosen.method;
  if (chosen.method != Method::Direct) {
    program.phase = Phase::Filter;
    program.signatures = index.signatures(chosen.method);
    program.filter = std::move(chosen.filter);
    program.passing = chosen.passing.value();
    program.candidates = (co_await dispatcher.run(program, report.phase1.emplace())).documents;
    // The sample tells only how much longer than the rest the candidates are.
    const auto [documents, bytes] = program.passing;
    const double share = static_cast<double>(program.candidates->count) / corpus.size();
    program.passing = {share, std::min(1.0, documents > 0 ? share * bytes / documents : share)};
  }
  program.phase = Phase::Verify;
  text::DocumentSetPtr matches = (co_await dispatcher.run(program, report.phase2)).documents;

  report.candidates = program.candidates ? program.candidates->count : corpus.size();
  if (matches) report.matches = matches->count;
  report.signature_bytes = index.signature_bytes();
  dispatcher.record_search(search, std::move(report));
  if (!matches) co_return loosest_answer(program, search.negated);
  if (!dispatcher.explains()) index.share(search.query, matches);
  co_return matches;
}

}  // namespace sluice::exec
