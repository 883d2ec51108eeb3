#include "exec/dispatch/report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <set>
#include <utility>

#include "exec/listing.h"
#include "types/value_text.h"

namespace sluice::exec {
namespace {

struct Figure {
  std::string_view name;
  double value;
};

double share(u64 part, u64 whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::vector<Figure> figures_of(const Report& report) {
  const Stage& stage = report.main_stage();
  std::vector<Figure> figures = {
      {"rows", static_cast<double>(stage.rows)},
      {"rows_read", static_cast<double>(stage.rows_read)},
      {"estimated_density", stage.estimate.density},
      {"estimated_groups", std::round(stage.estimate.groups)},
      {"contention_density", stage.estimate.density / stage.estimate.groups}};
  if (report.analyzed) {
    figures.insert(figures.end(),
                   {{"actual_density", share(stage.live_rows, stage.rows)},
                    {"kernels_compiled", static_cast<double>(report.kernels_compiled)},
                    {"elapsed_ms", report.elapsed_ms}});
  }
  return figures;
}

// In a row these follow the reasons.
std::vector<Figure> further_figures_of(const Report& report) {
  const Stage& stage = report.main_stage();
  std::vector<Figure> figures = {{"estimated_hottest_share", stage.estimate.hottest_share},
                                 {"predicted_ms", stage.predicted_ms}};
  if (report.analyzed) {
    figures.insert(figures.end(),
                   {{"actual_groups", static_cast<double>(stage.groups)},
                    {"actual_hottest_share", share(stage.hottest_rows, stage.live_rows)},
                    {"actual_ms", stage.actual_ms}});
  }
  return figures;
}

std::vector<Figure> every_figure_of(const Report& report) {
  std::vector<Figure> figures = figures_of(report);
  std::ranges::copy(further_figures_of(report), std::back_inserter(figures));
  return figures;
}

std::string_view backend_of(const route::Candidate& candidate, const Stage& stage) {
  return candidate.tier == route::Tier::Gpu ? stage.gpu_name : "cpu";
}

std::vector<std::string> candidate_lines(const Stage& stage) {
  std::vector<std::string> lines;
  for (const route::Candidate& candidate : stage.explanation.candidates) {
    const bool on_gpu = candidate.tier == route::Tier::Gpu;
    std::string line =
        fmt::format("{} {:15}{:19}", candidate.chosen ? '*' : ' ',
                    on_gpu ? stage.gpu_name : route::name_of(candidate.tier), candidate.strategy);
    if (candidate.predicted_ms) line += fmt::format("{:10.3f} ms", *candidate.predicted_ms);
    if (candidate.score) line += fmt::format("  score {:.3g}", *candidate.score);
    lines.push_back(candidate.note.empty() ? line : fmt::format("{}  ({})", line, candidate.note));
  }
  return lines;
}

std::vector<std::string> reasons_of(const Report& report) {
  const Stage& main = report.main_stage();
  std::vector<std::string> reasons = main.reasons;
  for (const Stage& stage : report.stages) {
    if (&stage == &main) continue;
    reasons.push_back(fmt::format("Another pass, over {} rows, uses {} on {}. {}", stage.rows,
                                  stage.strategy, stage.backend, fmt::join(stage.reasons, " ")));
  }
  for (const SearchReport& search : report.searches)
    std::ranges::move(search.sentences(), std::back_inserter(reasons));
  return reasons;
}

std::string searches_json(const Report& report) {
  std::vector<std::string> searches;
  for (const SearchReport& search : report.searches) searches.push_back(search.json());
  return fmt::format("[{}]", fmt::join(searches, ","));
}

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

std::string json_of(const route::Candidate& candidate, const Stage& stage) {
  std::string json = fmt::format(R"({{"backend":"{}","tier":"{}","strategy":"{}","chosen":{})",
                                 backend_of(candidate, stage), route::name_of(candidate.tier),
                                 candidate.strategy, candidate.chosen);
  if (candidate.predicted_ms) json += fmt::format(R"(,"predicted_ms":{})", *candidate.predicted_ms);
  if (const auto score = candidate.score)
    json +=
        R"(,"score":)" + (std::isinf(*score) ? json_string("-Infinity") : fmt::to_string(*score));
  return fmt::format(R"({},"note":{}}})", json, json_string(candidate.note));
}

}  // namespace

void Report::add(Stage stage) {
  const auto same = std::ranges::find_if(stages, [&](const Stage& other) {
    return other.scan == stage.scan && other.pass == stage.pass && other.backend == stage.backend &&
           other.strategy == stage.strategy;
  });
  if (same == stages.end()) {
    stages.push_back(std::move(stage));
    return;
  }
  same->rows += stage.rows;
  same->rows_read += stage.rows_read;
  same->live_rows += stage.live_rows;
  same->hottest_rows += stage.hottest_rows;
  same->predicted_ms += stage.predicted_ms;
  same->actual_ms += stage.actual_ms;
  same->groups = std::max(same->groups, stage.groups);
  same->queries_in_scan = std::max(same->queries_in_scan, stage.queries_in_scan);
  same->estimate.density +=
      (stage.estimate.density - same->estimate.density) * share(stage.rows, same->rows);
  same->estimate.groups = std::max(same->estimate.groups, stage.estimate.groups);
}

void Report::add(SearchReport search) {
  const auto same = std::ranges::find_if(
      searches, [&](const SearchReport& other) { return other.ran_like(search); });
  same == searches.end() ? searches.push_back(std::move(search)) : same->include(search);
}

void Report::count_skipped_rows() {
  for (const auto [scan, rows] : std::exchange(skipped, {})) {
    if (rows == 0) continue;
    // A query over a subquery that read nothing may have stages of its own.
    if (std::ranges::count(stages, scan, &Stage::scan) == 0) {
      stages.push_back({.scan = scan, .backend = "cpu", .strategy = "none"});
    }
    std::set<size_t> passes;
    for (Stage& stage : stages) {
      if (stage.scan != scan || !passes.insert(stage.pass).second) continue;
      stage.estimate.density *= share(stage.rows, stage.rows + rows);
      stage.rows += rows;
      stage.reasons.push_back(
          fmt::format("Statistics in the file rule out {} rows, which are not read.", rows));
    }
  }
}

const Stage& Report::main_stage() const {
  return *std::ranges::min_element(stages, {}, [this](const Stage& stage) {
    return std::tuple(stage.scan < first_main_scan, ~stage.rows, stage.scan);
  });
}

io::Rows Report::as_rows() const {
  const Stage& stage = main_stage();
  const std::vector<Figure> figures = figures_of(*this);
  const std::vector<Figure> further = further_figures_of(*this);
  Schema schema = {{"backend", TypeId::Text}, {"strategy", TypeId::Text}};
  for (const Figure& figure : figures) schema.push_back({std::string(figure.name), TypeId::Double});
  schema.insert(schema.end(),
                {{"reasons", TypeId::Text}, {"tier", TypeId::Text}, {"candidates", TypeId::Text}});
  for (const Figure& figure : further) schema.push_back({std::string(figure.name), TypeId::Double});
  if (!searches.empty()) schema.push_back({"searches", TypeId::Text});
  schema.push_back({"plan", TypeId::Text});
  Listing listing(std::move(schema));
  listing.text(stage.backend).text(stage.strategy);
  for (const Figure& figure : figures) listing.real(figure.value);
  listing.text(fmt::to_string(fmt::join(reasons_of(*this), "\n")));
  listing.text(route::name_of(stage.tier))
      .text(fmt::to_string(fmt::join(candidate_lines(stage), "\n")));
  for (const Figure& figure : further) listing.real(figure.value);
  if (!searches.empty()) listing.text(searches_json(*this));
  listing.text(plan);
  return std::move(listing).finish();
}

std::string Report::route_json() const {
  const Stage& stage = main_stage();
  return fmt::format(
      R"({{"backend":"{}","tier":"{}","strategy":"{}","density":{},"contentionDensity":{},)"
      R"("reason":{},"queriesInScan":{},"elapsedMs":{}}})",
      stage.backend, route::name_of(stage.tier), stage.strategy, stage.estimate.density,
      stage.estimate.density / stage.estimate.groups,
      json_string(stage.reasons.empty() ? "No table is read." : stage.reasons.front()),
      stage.queries_in_scan, elapsed_ms);
}

std::string Report::json() const {
  const Stage& stage = main_stage();
  std::string out = fmt::format(R"({{"backend":"{}","strategy":"{}","tier":"{}")", stage.backend,
                                stage.strategy, route::name_of(stage.tier));
  for (const Figure& figure : every_figure_of(*this))
    out += fmt::format(R"(,"{}":{})", figure.name, figure.value);
  std::vector<std::string> candidates;
  for (const route::Candidate& candidate : stage.explanation.candidates)
    candidates.push_back(json_of(candidate, stage));
  std::vector<std::string> reasons = reasons_of(*this);
  for (std::string& reason : reasons) reason = json_string(reason);
  return out +
         fmt::format(R"(,"guards":{},"candidates":[{}],"reasons":[{}],"searches":{},"plan":{}}})",
                     stage.guards_json(), fmt::join(candidates, ","), fmt::join(reasons, ","),
                     searches_json(*this), json_string(plan));
}

void Report::write_text(std::ostream& out) const {
  constexpr std::array<std::string_view, 13> kOrder = {"rows",
                                                       "rows_read",
                                                       "estimated_density",
                                                       "actual_density",
                                                       "estimated_groups",
                                                       "actual_groups",
                                                       "estimated_hottest_share",
                                                       "actual_hottest_share",
                                                       "contention_density",
                                                       "predicted_ms",
                                                       "actual_ms",
                                                       "kernels_compiled",
                                                       "elapsed_ms"};
  const Stage& stage = main_stage();
  out << fmt::format("{:25}{}\n{:25}{}\n{:25}{}\n", "backend", stage.backend, "tier",
                     route::name_of(stage.tier), "strategy", stage.strategy);
  std::vector<Figure> figures = every_figure_of(*this);
  std::ranges::sort(figures, {},
                    [&](const Figure& figure) { return std::ranges::find(kOrder, figure.name); });
  for (const auto& [name, value] : figures)
    out << fmt::format("{:25}{:.{}g}\n", name, value, value == std::round(value) ? 15 : 4);
  for (const std::string& line : candidate_lines(stage)) out << line << '\n';
  for (const std::string& reason : reasons_of(*this)) out << "- " << reason << '\n';
  if (!plan.empty()) out << '\n' << plan << '\n';
}

}  // namespace sluice::exec
