#include "engine/report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "engine/listing.h"
#include "io/write/text_formats.h"

namespace sluice::engine {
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

std::vector<std::string> reasons_of(const Report& report) {
  const Stage& main = report.main_stage();
  std::vector<std::string> reasons = main.reasons;
  for (const Stage& stage : report.stages) {
    if (&stage == &main) continue;
    reasons.push_back(fmt::format("Another pass, over {} rows, uses {} on {}. {}", stage.rows,
                                  stage.strategy, stage.backend, fmt::join(stage.reasons, " ")));
  }
  return reasons;
}

std::string json_string(std::string_view text) {
  std::string out;
  io::append_json_string(out, text);
  return out;
}

}  // namespace

double milliseconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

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
  same->estimate.density +=
      (stage.estimate.density - same->estimate.density) * share(stage.rows, same->rows);
  same->estimate.groups = std::max(same->estimate.groups, stage.estimate.groups);
}

const Stage& Report::main_stage() const {
  return *std::ranges::min_element(
      stages, {}, [](const Stage& stage) { return std::pair(stage.scan, ~stage.rows); });
}

io::Rows Report::as_rows() const {
  const std::vector<Figure> figures = figures_of(*this);
  Schema schema = {{"backend", TypeId::Text}, {"strategy", TypeId::Text}};
  for (const Figure& figure : figures) schema.push_back({std::string(figure.name), TypeId::Double});
  schema.push_back({"reasons", TypeId::Text});
  Listing listing(std::move(schema));
  listing.text(main_stage().backend).text(main_stage().strategy);
  for (const Figure& figure : figures) listing.real(figure.value);
  listing.text(fmt::format("{}", fmt::join(reasons_of(*this), "\n")));
  return std::move(listing).finish();
}

void Report::write_json(std::ostream& out) const {
  out << fmt::format(R"({{"backend":{},"strategy":{})", json_string(main_stage().backend),
                     json_string(main_stage().strategy));
  for (const Figure& figure : figures_of(*this))
    out << fmt::format(R"(,"{}":{})", figure.name, figure.value);
  std::vector<std::string> reasons = reasons_of(*this);
  for (std::string& reason : reasons) reason = json_string(reason);
  out << fmt::format(",\"reasons\":[{}]}}\n", fmt::join(reasons, ","));
}

void Report::write_text(std::ostream& out) const {
  out << fmt::format("{:20}{}\n{:20}{}\n", "backend", main_stage().backend, "strategy",
                     main_stage().strategy);
  for (const auto& [name, value] : figures_of(*this)) {
    out << fmt::format("{:20}{:.{}g}\n", name, value, value == std::round(value) ? 15 : 4);
  }
  for (const std::string& reason : reasons_of(*this)) out << "- " << reason << '\n';
}

}  // namespace sluice::engine
