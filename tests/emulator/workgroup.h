#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace emulator {

// A generated kernel, compiled for the host and loaded.
class HostKernel {
 public:
  // Throws if the source does not compile.
  explicit HostKernel(const std::string& source);
  HostKernel(const HostKernel&) = delete;
  HostKernel& operator=(const HostKernel&) = delete;
  ~HostKernel();

  [[nodiscard]] std::vector<std::size_t> argument_sizes() const;

  struct Grid {
    unsigned workgroups;
    unsigned threads;
    unsigned shared_bytes;
  };
  // False if a workgroup wrote past its memory, or only some of its threads reached a barrier.
  [[nodiscard]] bool run(Grid grid, void** arguments) const;

 private:
  template <typename T>
  [[nodiscard]] T* symbol(const char* name) const;

  void* library_ = nullptr;
};

}  // namespace emulator
