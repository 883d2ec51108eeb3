#include "lab/output/wording.h"

#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <map>

namespace sluice::lab {
namespace {

std::string waste_of(const Verdict& verdict) {
  if (verdict.lost) return percent(*verdict.lost, verdict.items);
  if (verdict.collisions) return percent(*verdict.collisions, verdict.items + *verdict.collisions);
  return "-";
}

}  // namespace

std::string with_commas(u64 number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string figure(double value) {
  if (value >= 999.5) return with_commas(static_cast<u64>(std::llround(value)));
  return value >= 1e-4 ? fmt::format("{:.3g}", value) : fmt::format("{:.6f}", value);
}

std::string figure(double value, Unit unit) {
  constexpr std::array kPrefixes = {"", " k", " M", " G", " T"};
  size_t prefix = 0;
  for (; is_rate(unit) && value >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1000;
  return figure(value) + kPrefixes[prefix];
}

// A share just short of the whole must not read as all of it, nor a small one as none.
std::string percent(u64 part, u64 whole) {
  const double share = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  if (share < 0.1 && part > 0) return "<0.1%";
  return share > 99.9 && part < whole ? ">99.9%" : fmt::format("{:.1f}%", share);
}

std::string_view unit_name(Unit unit) {
  constexpr std::array kNames = {"rows a second", "updates a second", "milliseconds",
                                 "nanoseconds"};
  return kNames[static_cast<size_t>(unit)];
}

std::string title_of(const DeviceReport& device) {
  return fmt::format("{}: {}{}", device.backend, device.name,
                     device.is_software ? " (software, not a GPU)" : "");
}

std::vector<std::vector<std::string>> table_of(const Chart& chart) {
  std::vector<std::vector<std::string>> rows = {{chart.heading.axis}};
  rows[0].insert(rows[0].end(), chart.steps.begin(), chart.steps.end());
  const Unit unit = chart.heading.unit;
  for (const Series& series : chart.series) {
    std::vector<std::string> values = {series.name};
    std::vector<std::string> waste = {""};
    bool ran = false;
    for (const Point& point : series.points) {
      ran |= point.skipped.empty();
      values.emplace_back(point.failed() ? "WRONG" : "-");
      if (point.is_valid()) values.back() = figure(value_of(point, unit), unit);
      waste.push_back(waste_of(point.verdict));
      if (point.verdict.lost) waste[0] = "  updates lost";
      if (point.verdict.collisions) waste[0] = "  attempts failed";
    }
    if (ran) rows.push_back(std::move(values));
    if (!waste[0].empty()) rows.push_back(std::move(waste));
  }
  return rows;
}

std::vector<std::string> notes_on(const Chart& chart) {
  std::vector<std::string> notes;
  std::map<std::string, std::vector<std::string>> skipped_by_reason;
  for (const Series& series : chart.series) {
    std::map<std::string, std::vector<std::string>> steps_by_reason;
    for (size_t step = 0; step < chart.steps.size(); ++step) {
      const Point& point = series.points[step];
      if (!point.skipped.empty()) steps_by_reason[point.skipped].push_back(chart.steps[step]);
      if (point.failed())
        notes.push_back(fmt::format("Wrong result from “{}” at {}: {}.", series.name,
                                    chart.steps[step], point.verdict.mistake));
    }
    for (const auto& [reason, steps] : steps_by_reason) {
      const std::string where = fmt::format(" at {}", fmt::join(steps, " and "));
      skipped_by_reason[reason].push_back(
          fmt::format("“{}”{}", series.name, steps.size() == chart.steps.size() ? "" : where));
    }
  }
  for (const auto& [reason, names] : skipped_by_reason)
    notes.push_back(fmt::format("Not run: {} ({}).", fmt::join(names, ", "), reason));
  return notes;
}

}  // namespace sluice::lab
