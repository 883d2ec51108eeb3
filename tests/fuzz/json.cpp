#include <nlohmann/json.hpp>

#include "io/json/reader.h"
#include "read_twice.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::optional<size_t> rows =
      sluice::io::read_twice(sluice::io::json::open, {data, size}, {});
  if (!rows) return 0;
  const auto parsed = nlohmann::json::parse(data, data + size, nullptr, false);
  if (parsed.is_array() && parsed.size() != rows) std::abort();
  return 0;
}
