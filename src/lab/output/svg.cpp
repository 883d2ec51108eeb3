#include "lab/output/svg.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "lab/output/wording.h"

namespace sluice::lab {
namespace {

constexpr double kWidth = 800;
constexpr double kHeight = 400;
constexpr double kLeft = 70;
constexpr double kRight = 580;
constexpr double kTop = 72;
constexpr double kBottom = 330;

// Grey, and five of Okabe and Ito's colours for colour-blind readers.
constexpr std::array kColours = {"#555555", "#d55e00", "#cc79a7", "#0072b2", "#009e73", "#e69f00"};

// Steps are evenly spaced, and values are on a logarithmic scale between two powers of ten.
struct Plot {
  const Chart& chart;
  int lowest_power;
  int highest_power;

  [[nodiscard]] double step_width() const {
    return (kRight - kLeft) / static_cast<double>(chart.steps.size());
  }
  [[nodiscard]] double x(size_t step) const {
    return kLeft + ((static_cast<double>(step) + 0.5) * step_width());
  }
  [[nodiscard]] double y(double value) const {
    const double share = (std::log10(value) - lowest_power) / (highest_power - lowest_power);
    return kBottom - (share * (kBottom - kTop));
  }
  [[nodiscard]] double y(const Point& point) const {
    return y(value_of(point, chart.heading.unit));
  }
};

std::string text_at(double x, double y, std::string_view attributes, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes,
                     escaped(text));
}

// A long label breaks near its middle.
std::string step_label(double x, std::string_view label) {
  constexpr std::string_view kStyle = R"(text-anchor="middle" font-size="12")";
  const size_t gap = label.size() > 12 ? label.find_first_of(" -", label.size() / 3) : label.npos;
  if (gap == label.npos) return text_at(x, kBottom + 19, kStyle, label);
  return text_at(x, kBottom + 19, kStyle, label.substr(0, label[gap] == '-' ? gap + 1 : gap)) +
         text_at(x, kBottom + 34, kStyle, label.substr(gap + 1));
}

std::string axes(const Plot& plot) {
  std::string svg;
  for (int power = plot.lowest_power; power <= plot.highest_power; ++power) {
    const double value = std::pow(10.0, power);
    svg +=
        fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#dddddd"/>)", kLeft, plot.y(value), kRight) +
        text_at(kLeft - 8, plot.y(value) + 4, R"(text-anchor="end")",
                figure(value, plot.chart.heading.unit));
  }
  for (size_t step = 0; step < plot.chart.steps.size(); ++step)
    svg += step_label(plot.x(step), plot.chart.steps[step]);
  return svg + text_at((kLeft + kRight) / 2, kHeight - 14, R"(text-anchor="middle" fill="#555555")",
                       plot.chart.heading.axis);
}

// Each series is nudged sideways, so that the dots of those which coincide all show.
std::string line(const Plot& plot, const Series& series, const char* colour, double nudge) {
  std::string path;
  std::string dots;
  for (size_t step = 0; step < series.points.size(); ++step) {
    if (!series.points[step].is_valid()) continue;
    const bool connected = step > 0 && series.points[step - 1].is_valid();
    const double x = plot.x(step) + nudge;
    const double y = plot.y(series.points[step]);
    path += fmt::format("{}{:.1f} {:.1f}", connected ? 'L' : 'M', x, y);
    dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4.5"/>)", x, y);
  }
  return fmt::format(
      R"(<path d="{0}" fill="none" stroke="{1}" stroke-width="2"{2}/><g fill="{1}">{3}</g>)", path,
      colour, series.is_baseline ? R"( stroke-dasharray="6 5")" : "", dots);
}

std::string bars(const Plot& plot, const Series& series, const char* colour, size_t place) {
  const double width = 0.7 * plot.step_width() / static_cast<double>(plot.chart.series.size());
  std::string svg;
  for (size_t step = 0; step < series.points.size(); ++step) {
    if (!series.points[step].is_valid()) continue;
    const double x =
        plot.x(step) - (0.35 * plot.step_width()) + (static_cast<double>(place) * width);
    const double y = plot.y(series.points[step]);
    svg += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)",
                       x, y, width - 1, kBottom - y, colour);
  }
  return svg;
}

struct Key {
  double y;
  const char* colour;
  std::string_view name;
};

// Each name is as level with the end of its series as the others allow.
std::string legend(std::vector<Key> keys) {
  constexpr double kLineHeight = 19;
  std::ranges::stable_sort(keys, {}, &Key::y);
  std::string svg;
  double y = 0;
  for (const Key& key : keys) {
    const double lowest = kBottom - (kLineHeight * static_cast<double>(&keys.back() - &key));
    y = std::max(y + kLineHeight, std::min(key.y, lowest));
    svg += fmt::format(R"(<circle cx="{}" cy="{:.1f}" r="6" fill="{}"/>)", kRight + 16, y,
                       key.colour) +
           text_at(kRight + 28, y + 4.5, "", key.name);
  }
  return svg;
}

std::string series_and_legend(const Plot& plot) {
  std::string svg;
  std::vector<Key> keys;
  for (size_t index = 0; index < plot.chart.series.size(); ++index) {
    const Series& series = plot.chart.series[index];
    const auto last =
        std::find_if(series.points.rbegin(), series.points.rend(), std::mem_fn(&Point::is_valid));
    if (last == series.points.rend()) continue;
    const char* const colour = kColours[index % kColours.size()];
    const double nudge = 5 * (static_cast<double>(keys.size()) - 1.5);
    svg += plot.chart.heading.has_ordered_steps ? line(plot, series, colour, nudge)
                                                : bars(plot, series, colour, index);
    keys.push_back({plot.y(*last), colour, series.name});
  }
  return svg + legend(std::move(keys));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

// It has a background of its own, so it is legible on light and dark pages.
std::string to_svg(const Chart& chart, const DeviceReport& device) {
  const Heading& heading = chart.heading;
  std::vector<double> powers;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      if (point.is_valid()) powers.push_back(std::log10(value_of(point, heading.unit)));
    }
  }
  if (powers.empty()) return "";
  const auto [lowest, highest] = std::ranges::minmax(powers);
  // The shortest bar needs some height.
  const double floor = std::floor(lowest - (heading.has_ordered_steps ? 0 : 0.3));
  const Plot plot{chart, static_cast<int>(floor), static_cast<int>(std::floor(highest)) + 1};
  const std::string subtitle =
      fmt::format("In {}, on a log scale; {} is better. {}", unit_name(heading.unit),
                  is_rate(heading.unit) ? "higher" : "lower", title_of(device));
  return fmt::format(
      R"(<svg id="{0}-{1}" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2} {3}" width="{2}" )"
      R"(height="{3}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" )"
      R"(fill="#222222"><title>{4}</title><rect width="{2}" height="{3}" rx="8" fill="#ffffff"/>)"
      "{5}{6}{7}{8}</svg>",
      escaped(device.backend), escaped(heading.id), kWidth, kHeight, escaped(heading.title),
      text_at(20, 30, R"(font-size="17" font-weight="bold")", heading.title),
      text_at(20, 50, R"(fill="#555555")", subtitle), axes(plot), series_and_legend(plot));
}

}  // namespace sluice::lab
