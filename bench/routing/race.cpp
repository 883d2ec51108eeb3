#include "race.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <stdexcept>

namespace sluice::bench {
namespace {

constexpr int kRounds = 3;
// A contender this far behind, and this slow, is timed only once.
constexpr double kHopelessFactor = 2.5;
constexpr double kHopelessMs = 20;
constexpr u32 kMostRowsForOneThread = 3'000'000;

// At least once, and then until either bound.
std::vector<double> repeat(Contender& contender, const Case& subject, size_t runs, double ms) {
  std::vector<double> times;
  while (times.size() < runs && ms > 0) {
    if (subject.residence == Residence::Fresh) contender.load(subject);
    ms -= times.emplace_back(contender.run(subject.sql));
  }
  return times;
}

// As a user's first queries of a shape would, these earn a warm-up and then any trials.
void settle(Contender& contender, const Case& subject) {
  for (int turn = 0; turn < 3; ++turn) {
    const double ms = repeat(contender, subject, 100, 3).back();
    contender.wait_for_warm_ups();
    if (ms > 200) break;
  }
}

}  // namespace

Race::Race(const std::vector<Backend>& gpus, std::optional<u64> memory_limit) {
  const auto add = [&](std::string_view name, Options options) {
    options.memory_limit = memory_limit;
    entries_.push_back({std::string(name), options.backend, std::make_unique<Contender>(options)});
  };
  for (const Backend gpu : gpus) add(exec::name_of(gpu), {.backend = gpu});
  add("cpu", {.backend = Backend::Cpu});
  add("one thread", {.backend = Backend::Cpu, .threads = 1});
  add("auto", {});
  add("threshold", {.policy = Policy::Threshold});
}

Outcome Race::run(const Case& subject) {
  std::vector<Entry*> runners;
  std::vector<std::future<void>> first_runs;
  for (Entry& entry : entries_) {
    if (entry.name == "one thread" && subject.table.segment().rows > kMostRowsForOneThread)
      continue;
    runners.push_back(&entry);
    entry.times.clear();
    entry.contender->load(subject);
    if (entry.backend == Backend::Cpu || entry.backend == Backend::Auto) continue;
    first_runs.push_back(
        std::async(std::launch::async, [&] { entry.contender->run(subject.sql); }));
  }
  for (auto& first_run : first_runs) first_run.get();
  for (Entry* const entry : runners) {
    if (entry->backend == Backend::Auto) settle(*entry->contender, subject);
  }

  Outcome outcome{.best_forced_ms = HUGE_VAL};
  for (int round = 0; round < kRounds; ++round) {
    for (Entry* const entry : runners) {
      double& ms = outcome.ms[entry->name];
      const auto is_hopeless = [&](double time) {
        return entry->name != "auto" &&
               time > std::max(kHopelessMs, kHopelessFactor * outcome.best_forced_ms);
      };
      if (is_hopeless(ms)) continue;
      std::vector<double> times = repeat(*entry->contender, subject, round == 0 ? 12 : 2, 30);
      if (!is_hopeless(times.back())) times = repeat(*entry->contender, subject, 7, 30);
      entry->contender->wait_for_warm_ups();
      entry->times.insert(entry->times.end(), times.begin(), times.end());
      ms = median(entry->times);
      if (entry->backend != Backend::Auto)
        outcome.best_forced_ms = std::min(outcome.best_forced_ms, ms);
    }
  }

  outcome.best_forced_ms = HUGE_VAL;
  const u64 expected = runners.front()->contender->digest();
  for (Entry* const entry : runners) {
    if (entry->contender->digest() != expected)
      throw std::runtime_error(entry->name + " has another answer to " + subject.sql);
    if (entry->backend != Backend::Auto)
      outcome.best_forced_ms = std::min(outcome.best_forced_ms, outcome.ms[entry->name]);
    if (entry->name == "auto") {
      outcome.chosen = entry->contender->backend();
      outcome.decision_us = entry->contender->decision_us(subject.table.program_of(subject.sql));
    }
    entry->contender->unload();
  }
  return outcome;
}

}  // namespace sluice::bench
