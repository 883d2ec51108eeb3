#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "sluice/sluice.h"

namespace sluice::cli {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;  // A bad query or file.
inline constexpr int kExitUsage = 2;

enum class Command : std::uint8_t { Query, Shell, Serve, Profile, Devices, Lab, Calibrate };

struct LabArguments {
  bool quick = false;
  std::string json = "sluice-lab.json";
  std::string html = "sluice-lab.html";
};

struct ServeArguments {
  std::string host = "127.0.0.1";
  int port = 3000;
  std::vector<std::string> origins;
  double seconds = 30;
  std::optional<std::uint64_t> request_memory;
};

struct Arguments {
  Command command = Command::Query;
  std::string sql;
  std::vector<std::string> files;
  Options options;
  Format format = Format::Table;
  std::string output;  // Empty for standard output.
  bool timer = false;
  bool echo = false;
  LabArguments lab;
  ServeArguments serve;
};

// What to run or, after printing help, the version or a usage error, the exit code.
[[nodiscard]] std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv);

[[nodiscard]] constexpr bool is_binary(Format format) {
  return format == Format::Arrow || format == Format::Parquet;
}

}  // namespace sluice::cli
