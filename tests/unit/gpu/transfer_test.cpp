#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "gpu/staging.h"
#include "support/devices.h"

namespace sluice::gpu {
namespace {

// More than the ring holds, or both landing blocks, and no multiple of any of them.
constexpr size_t kTransferWords = (size_t{11} << 20) + 12345;

class Transfers : public DeviceTest {
 protected:
  void TearDown() override { unsetenv("SLUICE_EMULATOR_PINNED"); }

  void open() {
    device = adapter.open();
    if (Staging* const staging = device->staging()) staging->limit_threads(3);
    buffer = device->allocate(4 * kTransferWords);
  }

  // The source is overwritten at once, and nothing waits for the device.
  void write(size_t first, size_t count, u32 first_value) {
    std::vector<u32> words(count);
    std::iota(words.begin(), words.end(), first_value);
    std::ranges::copy(words, expected.begin() + static_cast<std::ptrdiff_t>(first));
    device->write(*buffer, 4 * first, std::as_bytes(std::span(words)));
    std::ranges::fill(words, 0);
  }

  std::unique_ptr<Pending> start_reading(std::span<u32> to) {
    constexpr size_t kCut = 777'777;
    return device->submit({{buffer.get(), 4 * kCut, std::as_writable_bytes(to.subspan(kCut))},
                           {buffer.get(), 0, std::as_writable_bytes(to.first(kCut))}});
  }

  void expect_contents() {
    std::vector<u32> found(kTransferWords);
    const std::unique_ptr<Pending> reading = start_reading(found);
    while (!reading->poll()) reading->wait();
    EXPECT_TRUE(found == expected);
  }

  void write_large_and_small() {
    write(0, kTransferWords, 1);
    write(1000, 9, 77);
    write(1004, 3'000'001, 1U << 30);
    write(2000, 1, 5);
  }

  std::unique_ptr<Device> device;
  std::unique_ptr<DeviceBuffer> buffer;
  std::vector<u32> expected = std::vector<u32>(kTransferWords);
};

TEST_P(Transfers, KeepTheirOrderWhateverTheirSize) {
  open();
  write_large_and_small();
  expect_contents();
}

TEST_P(Transfers, FollowAReadThatWasAbandoned) {
  open();
  write(0, kTransferWords, 1);
  std::vector<u32> unwanted(kTransferWords);
  for (const auto reading = start_reading(unwanted); unwanted[1'000'000] == 0; reading->wait())
    ASSERT_FALSE(reading->poll());
  write(5, 2'000'000, 99);
  expect_contents();
}

TEST_P(Transfers, MakeDoWithLittlePinnedMemory) {
  if (GetParam() != Backend::Cuda) GTEST_SKIP() << "only the emulated driver can run out";
  for (const char* blocks : {"1", "2", "3"}) {
    setenv("SLUICE_EMULATOR_PINNED", blocks, 1);
    open();
    write_large_and_small();
    expect_contents();
    buffer.reset();
    device.reset();
  }
}

INSTANTIATE_TEST_SUITE_P(, Transfers,
                         testing::Values(Backend::Cuda, Backend::WebGpu, Backend::OpenCl),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace sluice::gpu
