// The experiments on each real device, as it is and with faults put in. Nothing here is timed.
#include <gtest/gtest.h>

#include <cmath>

#include "faulty_device.h"
#include "lab/experiments/experiment.h"
#include "lab/lab.h"
#include "lab/rates.h"
#include "support/devices.h"

namespace sluice::lab {
namespace {

constexpr Effort kLeastEffort{.sample_ms = 0, .samples = 1, .warm_up_ms = 0, .every_step = false};

class LabDevice : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    adapter.open = [this, open = adapter.open] {
      return std::make_unique<FaultyDevice>(open(), fault);
    };
  }

  // The faults follow a good run, whose results must not pass for theirs.
  void expect_only_faults_to_fail(const Trial& trial) {
    for (const Fault each : {Fault::None, Fault::DropsLaunches, Fault::FlipsABit}) {
      fault = each;
      const Point point = measure_sustained(trial, kLeastEffort);
      EXPECT_EQ(point.failed(), each != Fault::None)
          << "fault " << static_cast<int>(each) << ": " << point.verdict.mistake;
    }
  }

  Fault fault = Fault::None;
};

TEST_P(LabDevice, EveryCheckPassesARightResultAndCatchesWrongOnes) {
  GpuRig rig(adapter);
  size_t checked = 0;
  for (const Experiment& experiment : all_experiments({.gpu = &rig})) {
    for (const Variant& variant : experiment.variants) {
      for (const Step& step : experiment.steps) {
        const Trial trial = variant.trial(step.value);
        if (!step.in_quick_run || !trial.skipped.empty()) continue;
        SCOPED_TRACE(experiment.heading.id + ", " + variant.name + ", " + step.label);
        expect_only_faults_to_fail(trial);
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 100U);
}

TEST_P(LabDevice, ALostOrFullDeviceIsReported) {
  fault = Fault::IsLost;
  const Report lost{.devices = {measure_gpu(GetParam(), adapter, kLeastEffort)}};
  EXPECT_EQ(lost.devices[0].error, "the device was lost");
  EXPECT_EQ(failures(lost).size(), 1U);
  fault = Fault::IsFull;
  EXPECT_TRUE(
      measure_gpu(GetParam(), adapter, kLeastEffort).error.starts_with("the device has no"));
}

TEST_P(LabDevice, EveryRateIsMeasured) {
  using Rates = route::GpuRates;
  const Rates rates = measure_rates(adapter);
  for (const auto field : {&Rates::compile_ms, &Rates::round_trip_us, &Rates::upload_ns,
                           &Rates::read_back_ns, &Rates::read_ns, &Rates::local_atomic_ns,
                           &Rates::global_atomic_ns, &Rates::hot_atomic_ns}) {
    EXPECT_TRUE(std::isfinite(rates.*field));
    EXPECT_GT(rates.*field, 0);
    EXPECT_NE(rates.*field, Rates{}.*field);
  }
}

TEST_P(LabDevice, RatesAreRefusedFromAWrongResult) {
  fault = Fault::DropsLaunches;
  EXPECT_THROW(std::ignore = measure_rates(adapter), Error);
}

// Lavapipe crashes if it loads after PoCL.
INSTANTIATE_TEST_SUITE_P(Apis, LabDevice,
                         testing::Values(Backend::Cuda, Backend::WebGpu, Backend::OpenCl));

TEST(LabCpu, EveryResultIsRightOnAnyNumberOfThreads) {
  for (const unsigned threads : {1, 3}) {
    const Report report{.devices = {measure_cpu(threads, kLeastEffort)}};
    EXPECT_EQ(failures(report), std::vector<std::string>{});
    EXPECT_EQ(report.devices[0].charts.size(), 15U);
  }
}

}  // namespace
}  // namespace sluice::lab
