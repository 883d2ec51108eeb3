// Compiled kernels on disk, which processes share. Anything wrong with the folder or a file makes
// a miss, and never an error. Any thread may call.
//
// A file is named by a hash of its key, and holds a checksum, the whole key and the binary. It is
// renamed into place, so no reader sees half of one.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice::gpu {

class KernelCache {
 public:
  static constexpr u64 kMostBytes = u64{128} << 20;

  // Empty if the user wants no cache.
  [[nodiscard]] static std::filesystem::path users_folder();

  // `maker` tells all but the source that a binary depends on: compiler, options, driver, device.
  explicit KernelCache(std::string maker, std::filesystem::path folder = users_folder(),
                       u64 most_bytes = kMostBytes);

  [[nodiscard]] bool is_enabled() const { return !folder_.empty(); }
  // Without reading the file, which may be damaged.
  [[nodiscard]] bool may_hold(std::string_view source) const;
  [[nodiscard]] std::optional<std::string> find(std::string_view source) const;
  // Past the most bytes, the files that have gone longest unused are deleted.
  void store(std::string_view source, std::string_view binary) const;

 private:
  [[nodiscard]] std::string key_of(std::string_view source) const;
  [[nodiscard]] std::filesystem::path file_of(std::string_view key) const;
  [[nodiscard]] bool is_private() const;
  void trim() const;

  std::string maker_;
  std::filesystem::path folder_;
  u64 most_bytes_;
};

}  // namespace sluice::gpu
