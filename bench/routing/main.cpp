// How close each way of routing comes to the best forced choice, over random cases.
//
//   route_quality [CASES [MOST_ROWS [SEED]]]
//
// Tables go to standard output, and a line for each case to standard error.
#include <fmt/ranges.h>

#include <algorithm>

#include "cold.h"
#include "gpu/adapters.h"
#include "race.h"
#include "route/estimate.h"

namespace sluice::bench {
namespace {

constexpr double kAllowedMs = 0.02;

std::vector<Backend> real_gpus() {
  std::vector<Backend> found;
  for (const Backend backend : {Backend::Cuda, Backend::WebGpu, Backend::OpenCl}) {
    try {
      if (gpu::choose_adapter(backend).kind != gpu::Adapter::Kind::Software)
        found.push_back(backend);
    } catch (const Error& error) {
      fmt::println(stderr, "{} is left out: {}", exec::name_of(backend), error.what());
    }
  }
  return found;
}

u64 bytes_of(const Case& subject) {
  u64 bytes = 0;
  for (const ColumnPtr& column : subject.table.segment().columns) bytes += column->bytes();
  return bytes;
}

// What a query's first decision would be if its GPU were warm: built-in rates, nothing observed.
template <typename Program>
bool profile_picks_gpu(const Program& program, const Case& subject, const gpu::Limits& limits,
                       Workers& workers) {
  route::Situation situation{route::workload_of(program, route::estimate(program, &workers))};
  const route::Workload& work = situation.work;
  situation.calling_thread = route::plan_cpu(program, work, 1, {});
  situation.pool = route::plan_cpu(program, work, workers.size(), {});
  route::GpuOffer& gpu = situation.gpu.emplace();
  gpu.plans = route::plan_gpu(program, work, limits, {});
  if (subject.residence != Residence::Resident)
    gpu.upload_bytes = static_cast<double>(bytes_of(subject));
  if (subject.residence == Residence::OverLimit) gpu.streamed_bytes = gpu.upload_bytes *= 0.75;
  fmt::print(stderr, "predicted one thread {:.4g}, pool {:.4g}, {} {:.4g}; ",
             situation.calling_thread.ms, situation.pool.ms, gpu.plans.front().strategy,
             gpu.plans.front().ms);
  return route::decide_calibrated(situation, {}).tier == route::Tier::Gpu;
}

void print_row(std::string_view title, const std::string& name,
               const std::vector<Outcome>& outcomes) {
  std::vector<double> ratios;
  for (const Outcome& outcome : outcomes)
    ratios.push_back((outcome.ms.at(name) - kAllowedMs) / outcome.best_forced_ms);
  const auto within = std::ranges::count_if(ratios, [](double ratio) { return ratio <= 1.2; });
  fmt::println("| {} | {:.1f}% | {} | {:.3g} |", title,
               100.0 * static_cast<double>(within) / static_cast<double>(ratios.size()),
               std::ranges::count_if(ratios, [](double ratio) { return ratio > 2; }),
               std::ranges::max(ratios));
}

void print_summary(const std::vector<Outcome>& outcomes, const std::string& gpu) {
  fmt::println("\n| {} cases | Within 1.2 times | Beyond 2 times | Worst |\n|---|--:|--:|--:|",
               outcomes.size());
  print_row("`auto`", "auto", outcomes);
  print_row("Its profile alone", "profile", outcomes);
  print_row("`--policy threshold`", "threshold", outcomes);
  print_row("Always " + gpu, gpu, outcomes);
  print_row("Always the CPU", "cpu", outcomes);
  std::vector<double> decisions;
  for (const Outcome& outcome : outcomes) decisions.push_back(outcome.decision_us);
  fmt::println(
      "\n`auto` ended on the GPU in {} cases. A decision took {:.1f} µs at the median, and {:.1f} "
      "at most.",
      std::ranges::count(outcomes, gpu, &Outcome::chosen), median(decisions),
      std::ranges::max(decisions));
}

void run(int cases, double most_rows, u64 seed) {
  constexpr std::array kResidences = {"resident", "fresh", "over the limit"};
  print_cold_queries(most_rows);
  const std::vector<Backend> gpus = real_gpus();
  if (gpus.empty()) throw std::runtime_error("there is no GPU to route to");
  const std::string gpu(exec::name_of(gpus.front()));
  const gpu::Limits limits = gpu::choose_adapter(gpus.front()).limits;
  Workers workers(0);
  Race race(gpus);
  std::vector<Outcome> outcomes;
  for (int index = 0; index < cases; ++index) {
    // Sizes come in no order, so that what one case teaches the router does not suit the next.
    const double place = static_cast<double>(index * u64{7919} % cases) / (cases - 1);
    const Case subject = draw_case((seed << 32) + index, place, most_rows, workers);
    Outcome outcome = subject.residence == Residence::OverLimit
                          ? Race(gpus, bytes_of(subject) / 3).run(subject)
                          : race.run(subject);
    fmt::print(stderr, "{} rows, {}, {}: {}; ", subject.table.segment().rows,
               kResidences[static_cast<size_t>(subject.residence)], subject.label, subject.sql);
    const bool on_gpu = std::visit(
        [&](const auto& program) { return profile_picks_gpu(program, subject, limits, workers); },
        subject.table.program_of(subject.sql));
    outcome.ms["profile"] = outcome.ms[on_gpu ? gpu : "cpu"];
    for (const auto& [name, ms] : outcome.ms) fmt::print(stderr, "{} {:.4g}, ", name, ms);
    fmt::println(stderr, "chose {} in {:.1f} µs", outcome.chosen, outcome.decision_us);
    outcomes.push_back(std::move(outcome));
  }
  print_summary(outcomes, gpu);
}

}  // namespace
}  // namespace sluice::bench

int main(int argc, char** argv) try {
  const auto argument = [&](int index, double usual) {
    return argc > index ? std::stod(argv[index]) : usual;
  };
  sluice::bench::run(std::max(2, static_cast<int>(argument(1, 204))),
                     std::clamp(argument(2, 1e9), 1e4, 1e9),
                     static_cast<sluice::u64>(argument(3, 2)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
