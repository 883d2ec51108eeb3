// Prints the device's name, then the milliseconds it takes to read one and two columns of u32:
// the floor that the cliff benchmark compares queries with. Launches are queued back to back and
// the best of several shapes counts, so the floor holds no latency.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <random>

#include "finish.h"
#include "gpu/adapters.h"

namespace {

using namespace sluice;  // NOLINT(google-build-using-namespace)

double read_ms(gpu::Device& device, gpu::DeviceBuffer& data, u32 words, u32 threads, u32 waves) {
  constexpr int kLaunches = 20;
  const auto sink = device.allocate(4);
  const gpu::KernelSource source{
      .threads = threads,
      .parameter_count = 1,
      .bindings = {{"data", gpu::Binding::Access::Read, 4}, {"sink", gpu::Binding::Access::Write}},
      .body = fmt::format(R"(
var total: u32 = 0u;
for (var i: u32 = group_index * {0}u + local_index; i < p.v0; i += group_count * {0}u) {{
  let four: u32x4 = data[i];
  total += four.x ^ four.y ^ four.z ^ four.w;
}}
if (total == 1u) {{ sink[0] = total; }})",
                          threads)};
  const auto kernel = device.compile(source);
  finish(*kernel);
  const std::array buffers = {&data, sink.get()};
  const u32 loads = words / 4;
  const gpu::Launch launch{kernel->resident_workgroups() * waves, buffers, {&loads, 1}};
  device.launch(*kernel, launch);
  finish(*device.submit({}));
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kLaunches; ++i) device.launch(*kernel, launch);
  finish(*device.submit({}));
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  return elapsed.count() / kLaunches;
}

void print_floors(u32 rows) {
  const gpu::Adapter adapter = gpu::choose_adapter(Backend::Cuda);
  const auto device = adapter.open();
  fmt::println("{}", adapter.name);
  const auto data = device->allocate(u64{8} * rows);
  if (!data) throw std::runtime_error("the device has no room for two columns");
  std::vector<u32> noise(std::min(rows, u32{1} << 22));
  std::ranges::generate(noise, std::mt19937(rows));
  for (u64 word = 0; word + noise.size() <= u64{2} * rows; word += noise.size()) {
    device->write(*data, 4 * word, std::as_bytes(std::span(noise)));
  }
  for (const u32 columns : {1, 2}) {
    double best = 1e9;
    for (const u32 threads : {256, 1024}) {
      for (const u32 waves : {1, 16}) {
        best = std::min(best, read_ms(*device, *data, columns * rows, threads, waves));
      }
    }
    fmt::println("{}", best);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  print_floors(argc > 1 ? static_cast<u32>(std::stoul(argv[1])) : u32{1} << 28);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
