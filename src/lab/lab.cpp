#include "lab/lab.h"

#include <fmt/format.h>

#include "base/error.h"
#include "gpu/adapters.h"
#include "lab/experiments/counting.h"

namespace sluice::lab {
namespace {

Chart measure(Experiment experiment, const Effort& effort) {
  if (!effort.every_step)
    std::erase_if(experiment.steps, [](const Step& step) { return !step.in_quick_run; });
  const auto method =
      experiment.heading.unit == Unit::Milliseconds ? measure_whole : measure_sustained;
  Chart chart{.heading = experiment.heading};
  for (const Step& step : experiment.steps) chart.steps.push_back(step.label);
  for (const Variant& variant : experiment.variants) {
    Series series{.name = variant.name, .is_baseline = variant.is_baseline, .task = variant.task};
    for (const Step& step : experiment.steps)
      series.points.push_back(method(variant.trial(step.value), effort));
    chart.series.push_back(std::move(series));
  }
  return chart;
}

void run_experiments(const Bench& bench, const Effort& effort, const Announce& announce,
                     DeviceReport& device) {
  for (Experiment& experiment : all_experiments(bench)) {
    if (announce) announce(device, experiment.heading.title);
    if (bench.gpu != nullptr && !device.is_software)
      warm_up(counting_trial(bench, Counter::Reduction, 500),
              device.charts.empty() ? effort.warm_up_ms : effort.warm_up_ms / 10);
    device.charts.push_back(measure(std::move(experiment), effort));
  }
}

// Without one, the report says why.
std::optional<gpu::Adapter> adapter_to_measure(Backend backend, const Request& request,
                                               Report& report) {
  const bool forced = request.backend != Backend::Auto;
  const std::string name(gpu::name_of(backend));
  try {
    gpu::Adapter adapter = gpu::choose_adapter(backend, request.device);
    if (forced || adapter.kind != gpu::Adapter::Kind::Software) return adapter;
    report.absent.push_back(
        {name, fmt::format("{} is software; --backend {} measures it anyway", adapter.name, name)});
  } catch (const Error& error) {
    if (forced) fail(ErrorKind::Backend, "{} is unavailable: {}", name, error.what());
    report.absent.push_back({name, error.what()});
  }
  return std::nullopt;
}

}  // namespace

DeviceReport measure_cpu(unsigned threads, const Effort& effort, const Announce& announce) {
  Workers workers(threads);
  CpuRig rig(workers);
  DeviceReport device{std::string(gpu::name_of(Backend::Cpu)),
                      fmt::format("{} thread{}", rig.threads(), rig.threads() == 1 ? "" : "s")};
  run_experiments({.cpu = &rig}, effort, announce, device);
  return device;
}

DeviceReport measure_gpu(Backend backend, const gpu::Adapter& adapter, const Effort& effort,
                         const Announce& announce) {
  DeviceReport device{std::string(gpu::name_of(backend)), adapter.name,
                      adapter.kind == gpu::Adapter::Kind::Software};
  try {
    GpuRig rig(adapter);
    run_experiments({.gpu = &rig}, effort, announce, device);
  } catch (const Error& error) {
    device.error = error.what();
  }
  return device;
}

Report run_lab(const Request& request) {
  const Effort effort = request.quick ? kQuickEffort : Effort{};
  const bool forced = request.backend != Backend::Auto;
  Report report{.quick = request.quick};
  for (const Backend backend : {Backend::Cuda, Backend::WebGpu, Backend::OpenCl}) {
    if (forced && backend != request.backend) continue;
    if (const std::optional<gpu::Adapter> adapter = adapter_to_measure(backend, request, report))
      report.devices.push_back(measure_gpu(backend, *adapter, effort, request.announce));
  }
  if (!forced && !request.device.empty() && report.devices.empty()) {
    std::string reasons;
    for (const auto& [backend, why] : report.absent)
      reasons += fmt::format("\n{}: {}", backend, why);
    fail(ErrorKind::Backend, "no GPU matches the device '{}'{}", request.device, reasons);
  }
  if (!forced || request.backend == Backend::Cpu)
    report.devices.push_back(measure_cpu(request.threads, effort, request.announce));
  return report;
}

}  // namespace sluice::lab
