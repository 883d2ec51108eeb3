// Prints a line for each API that has a real GPU: its name, the milliseconds that it takes to
// launch an empty kernel and read one word back, and the device.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <exception>

#include "finish.h"
#include "gpu/adapters.h"
#include "sluice/names.h"

namespace {

using namespace sluice;  // NOLINT(google-build-using-namespace)

double median_round_trip_ms(gpu::Device& device) {
  const auto sink = device.allocate(4);
  const auto kernel = device.compile({.threads = gpu::kLeastThreads,
                                      .parameter_count = 1,
                                      .bindings = {{"sink", gpu::Binding::Access::Write}},
                                      .body = "if (local_index == 0u) { sink[0] = p.v0; }\n"});
  finish(*kernel);
  gpu::DeviceBuffer* const buffer = sink.get();
  std::vector<double> times;
  for (u32 trip = 0; trip < 1001; ++trip) {
    const auto start = std::chrono::steady_clock::now();
    u32 word = 0;
    device.launch(*kernel, {1, {&buffer, 1}, {&trip, 1}});
    const gpu::Readback read{buffer, 0, std::as_writable_bytes(std::span(&word, 1))};
    finish(*device.submit({read}));
    const std::chrono::duration<double, std::milli> elapsed =
        std::chrono::steady_clock::now() - start;
    if (word != trip) throw std::runtime_error("the word that came back is not the one written");
    times.push_back(elapsed.count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main() {
  for (const auto& [name, backend] : kBackendNames) {
    if (backend == Backend::Auto || backend == Backend::Cpu) continue;
    try {
      const gpu::Adapter adapter = gpu::choose_adapter(backend);
      if (adapter.kind == gpu::Adapter::Kind::Software)
        throw std::runtime_error("its only device is software");
      const auto device = adapter.open();
      fmt::println("{} {} {}", name, median_round_trip_ms(*device), gpu::describe(adapter));
    } catch (const std::exception& error) {
      fmt::println(stderr, "{} is skipped: {}", name, error.what());
    }
  }
}
