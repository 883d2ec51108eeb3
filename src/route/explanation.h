#pragma once

#include <array>
#include <string>
#include <vector>

#include "route/decision.h"

namespace sluice::route {

#ifdef __EMSCRIPTEN__
inline constexpr std::string_view kNoGpu = "no GPU was found (`info.notes` says why)";
#else
inline constexpr std::string_view kNoGpu = "no GPU was found (`sluice devices` says why)";
#endif

struct Candidate {
  Tier tier;
  std::string_view strategy;
  std::optional<double> predicted_ms;
  std::optional<double> score;
  std::string note;
  bool chosen = false;
};

struct Verdict {
  std::string_view guard;
  std::string_view outcome;  // "pass", "veto", "strategy vetoed" or "not asked".
  std::string sentence;
};

// A decision, for a person.
struct Explanation {
  std::string choice;
  std::vector<Verdict> guards;
  std::vector<Candidate> candidates;
};

// `columns` are the scanned table's, and `gpu_name` is the back end's or a stand-in's.
[[nodiscard]] Explanation explain(const Situation& situation, const Decision& decision,
                                  const Schema& columns, std::string_view gpu_name);

[[nodiscard]] std::string_view name_of(Tier tier);

}  // namespace sluice::route
