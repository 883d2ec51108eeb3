#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "gpu/adapters.h"

namespace sluice {

// Makes CUDA the emulated driver. False if that was not built, for want of NVRTC.
inline bool use_emulator() {
  setenv("SLUICE_KERNEL_CACHE", "", 1);  // Tests count what is compiled.
  if (!std::filesystem::exists(SLUICE_EMULATOR)) return false;
  setenv("SLUICE_CUDA_LIBRARY", SLUICE_EMULATOR, 1);
  setenv("SLUICE_NVRTC_LIBRARY", SLUICE_EMULATOR, 1);
  return true;
}

// Runs on an API's first device, and skips where it has none.
class DeviceTest : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    use_emulator();
#ifdef SLUICE_THREAD_SANITIZER
    if (GetParam() != Backend::Cuda) GTEST_SKIP() << "TSan cannot follow this API's driver";
#endif
    try {
      adapter = gpu::choose_adapter(GetParam());
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  gpu::Adapter adapter;
};

}  // namespace sluice
