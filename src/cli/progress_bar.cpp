#include "cli/progress_bar.h"

#include <fmt/format.h>

#include <iostream>

#include "cli/messages.h"

namespace sluice::cli {
namespace {

constexpr auto kDelay = std::chrono::milliseconds(500);
constexpr auto kInterval = std::chrono::milliseconds(50);
constexpr std::uint64_t kWidth = 30;

constexpr std::string_view kEraseLine = "\r\x1b[K";
// A line that wrapped could not be erased, so a long name is clipped instead.
constexpr std::string_view kStopWrapping = "\x1b[?7l";
constexpr std::string_view kResumeWrapping = "\x1b[?7h";

}  // namespace

void ProgressBar::update(const Progress& progress) {
  if (progress.done >= progress.total) {
    clear();
    return;
  }
  const auto now = std::chrono::steady_clock::now();
  if (!next_draw_) next_draw_ = now + kDelay;
  if (now < *next_draw_) return;
  next_draw_ = now + kInterval;
  drawn_ = true;
  const std::string filled(kWidth * progress.done / progress.total, '#');
  std::cerr << fmt::format("{}{}[{:<{}}] {:>2}% {}{}", kEraseLine, kStopWrapping, filled, kWidth,
                           100 * progress.done / progress.total, printable(progress.what),
                           kResumeWrapping);
}

void ProgressBar::clear() {
  if (drawn_) std::cerr << kEraseLine;
  drawn_ = false;
  next_draw_.reset();
}

}  // namespace sluice::cli
