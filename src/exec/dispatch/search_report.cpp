#include "exec/dispatch/search_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "types/value_text.h"

namespace sluice::exec {
namespace {

std::string_view place_of(const std::optional<Stage>& step) {
  return step ? std::string_view(step->backend) : "";
}

// Where and why, and any guard that objected.
std::string account_of(const Stage& step) {
  std::string account = step.explanation.choice;
  for (const route::Verdict& verdict : step.explanation.guards) {
    if (verdict.outcome == "veto") account += " " + verdict.sentence;
  }
  return step.tier == route::Tier::Gpu ? account + " " + step.reasons.back() : account;
}

std::string json_of(const std::optional<Stage>& step, bool is_timed) {
  if (!step) return "null";
  return fmt::format(
      R"({{"backend":"{}","tier":"{}","strategy":"{}","guards":{},"predicted_ms":{}{}}})",
      step->backend, route::name_of(step->tier), step->strategy, step->guards_json(),
      step->predicted_ms, is_timed ? fmt::format(R"(,"ms":{})", step->actual_ms) : "");
}

void add_times(Stage& to, const Stage& from) {
  to.predicted_ms += from.predicted_ms;
  to.actual_ms += from.actual_ms;
}

}  // namespace

bool SearchReport::ran_like(const SearchReport& other) const {
  return scan == other.scan && predicate == other.predicate && method == other.method &&
         place_of(build) == place_of(other.build) && place_of(phase1) == place_of(other.phase1) &&
         phase2.backend == other.phase2.backend;
}

void SearchReport::include(const SearchReport& other) {
  documents += other.documents;
  candidates += other.candidates;
  if (matches) *matches += *other.matches;
  text_bytes += other.text_bytes;
  signature_bytes += other.signature_bytes;
  if (build) add_times(*build, *other.build);
  if (phase1) add_times(*phase1, *other.phase1);
  add_times(phase2, other.phase2);
}

std::vector<std::string> SearchReport::sentences() const {
  std::vector<std::string> all = {
      fmt::format("{} is searched for in {} distinct values.", predicate, documents)};
  if (build)
    all.push_back(
        fmt::format("Their {} signatures are built. {}", build->strategy, account_of(*build)));
  all.push_back(phase1 ? fmt::format("Phase 1 leaves {} candidates, by {} signatures. {}",
                                     candidates, phase1->strategy, account_of(*phase1))
                       : "There is no phase 1: every value is a candidate.");
  all.push_back(fmt::format("Phase 2 {}. {}",
                            matches ? fmt::format("finds {} matches", *matches) : "verifies them",
                            account_of(phase2)));
  return all;
}

std::string SearchReport::json() const {
  std::string quoted;
  append_json_string(quoted, predicate);
  const bool ran = matches.has_value();
  return fmt::format(
      R"({{"predicate":{},"method":"{}","documents":{},"candidates":{},{}"text_bytes":{},)"
      R"("signature_bytes":{},"build":{},"phase1":{},"phase2":{}}})",
      quoted, text::kMethodNames[static_cast<size_t>(method)], documents, candidates,
      ran ? fmt::format(R"("matches":{},)", *matches) : "", text_bytes, signature_bytes,
      json_of(build, ran), json_of(phase1, ran), json_of(phase2, ran));
}

}  // namespace sluice::exec
