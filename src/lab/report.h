// What the lab measured, as plain data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/integers.h"

namespace sluice::lab {

// What a check found in the result of one run.
struct Verdict {
  u64 items = 0;                  // Rows or updates that the run dealt with.
  std::string mistake;            // Empty when the result is right.
  std::optional<u64> lost;        // Of the items, those that a race overwrote.
  std::optional<u64> collisions;  // Attempts that failed, where an update can take several.
};

struct Point {
  std::string skipped;  // Why it was not measured. Empty if it was.
  double ms = 0;        // The median time of one run.
  Verdict verdict;

  [[nodiscard]] bool failed() const { return !verdict.mistake.empty(); }
  [[nodiscard]] bool is_valid() const { return skipped.empty() && !failed(); }
};

struct Series {
  std::string name;
  bool is_baseline = false;   // It leaves part of the job undone, so advice never picks it.
  std::vector<Point> points;  // One for each step.
  u32 task = 0;               // Series of the same task can replace each other.
};

enum class Unit : u8 { RowsPerSecond, UpdatesPerSecond, Milliseconds, NanosecondsPerUpdate };

// What a chart is about.
struct Heading {
  std::string id;
  std::string title;
  std::string axis;
  std::string phrase;  // Puts a step in a sentence, such as "with {} bins".
  Unit unit = Unit::RowsPerSecond;
  bool has_ordered_steps = true;  // They are connected by lines. Others get bars.
  bool compares_steps = false;    // The advice does. Otherwise it compares the series.
};

struct Chart {
  Heading heading;
  std::vector<std::string> steps;
  std::vector<Series> series;
};

struct DeviceReport {
  std::string backend;
  std::string name;
  bool is_software = false;
  std::vector<Chart> charts;
  std::string error;  // What ended its experiments early.
};

struct Absence {
  std::string backend;
  std::string reason;
};

struct Report {
  bool quick = false;
  std::vector<DeviceReport> devices;
  std::vector<Absence> absent;
};

[[nodiscard]] double value_of(const Point& point, Unit unit);
[[nodiscard]] bool is_rate(Unit unit);
// A line for each failed check, and for each device that failed.
[[nodiscard]] std::vector<std::string> failures(const Report& report);

}  // namespace sluice::lab
