#include "lab/cpu_rates.h"

#include <algorithm>
#include <cmath>

#include "cpu/cpu.h"
#include "lab/synthetic_table.h"
#include "lab/trial.h"
#include "route/cpu_cost.h"
#include "route/estimate.h"

namespace sluice::lab {
namespace {

using route::CpuRates;

// A query whose time depends mostly on one rate, and otherwise on rates measured before it.
struct Probe {
  double CpuRates::* rate;
  const SyntheticTable& table;
  const char* sql;
  Workers& workers;
};

double median_ms(const physical::GroupProgram& program, Workers& workers) {
  constexpr double kEnoughMs = 60;
  std::vector<double> times;
  for (const Stopwatch all; times.size() < 3 || all.ms() < kEnoughMs;) {
    const Stopwatch watch;
    const physical::GroupParts parts = run_to_end(cpu::run(program, workers));
    workers.for_each(parts.count, [&](size_t part, unsigned) {
      parts.make(part, [](const physical::Groups&) {});
    });
    times.push_back(watch.ms());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// Bisects for the rate at which the model predicts the time that was measured.
void solve(const Probe& probe, CpuRates& rates) {
  constexpr double kWidestFactor = 30;
  const auto program = std::get<physical::GroupProgram>(probe.table.program_of(probe.sql));
  const route::Workload work =
      route::workload_of(program, route::estimate(program, &probe.workers));
  const double measured_ms = median_ms(program, probe.workers);
  double& rate = rates.*probe.rate;
  double fast = rate / kWidestFactor;
  double slow = rate * kWidestFactor;
  if (probe.rate == &CpuRates::thread_gain) std::tie(fast, slow) = std::pair(1.0, fast);
  for (int step = 0; step < 20; ++step) {
    rate = std::sqrt(fast * slow);
    const double ms = route::plan_cpu(program, work, probe.workers.size(), rates).ms;
    (ms > measured_ms ? slow : fast) = rate;
  }
}

SyntheticTable table_of(u32 rows, std::initializer_list<std::pair<const char*, u64>> columns,
                        Workers& workers) {
  SyntheticTable table(rows);
  for (const auto& [name, values] : columns)
    table.add(
        name, values - 1, [values](u64 row) { return scramble(row + values) & (values - 1); },
        workers);
  return table;
}

}  // namespace

CpuRates measure_cpu_rates(Workers& workers) {
  Workers alone(1);
  SyntheticTable small = table_of(1 << 18, {{"k", 256}, {"v", 1 << 16}, {"f", 1 << 20}}, workers);
  small.add("id", (1 << 18) - 1, [](u64 row) { return row; }, workers);
  small.add("wide", u64{255} << 32, [](u64 row) { return scramble(row) % 256 << 32; }, workers);
  const SyntheticTable medium =
      table_of(1 << 23, {{"k", 256}, {"v", 1 << 16}, {"many", 1 << 20}}, workers);
  const SyntheticTable large = table_of(1 << 26, {{"f", 1 << 20}}, workers);
  const SyntheticTable least = table_of(2 * kRowGroupRows * workers.size(), {{"f", 256}}, workers);

  constexpr const char* kCount = "select count(*) from t where f < 200";
  constexpr const char* kGroups = "select sum(v) from t group by k";
  std::vector<Probe> probes = {
      {&CpuRates::filter_ns, small, kCount, alone},
      {&CpuRates::reduce_ns, small, "select sum(v), max(v) from t", alone},
      {&CpuRates::operator_ns, small, "select avg(v / (f + 1)) from t", alone},
      {&CpuRates::update_ns, small, kGroups, alone},
      {&CpuRates::group_ns, small, "select count(*) from t group by id", alone},
      {&CpuRates::hash_ns, small, "select count(*) from t group by wide", alone},
      {&CpuRates::miss_ns, medium, "select sum(v) from t group by many", alone}};
  if (workers.size() > 1) {
    probes.push_back({&CpuRates::thread_gain, medium, kGroups, workers});
    probes.push_back({&CpuRates::wake_us, least, kCount, workers});
  }
  probes.push_back(
      {&CpuRates::memory_ns, large, "select count(*) from t where f < 500000", workers});

  CpuRates rates;
  for (const Probe& probe : probes) solve(probe, rates);
  return rates;
}

}  // namespace sluice::lab
