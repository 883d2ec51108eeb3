// How a module and the worker's TypeScript call each other. An export that fails calls `host_fail`,
// and returns zero. Text is a pointer to its length in a word, followed by its UTF-8 and a zero.
#pragma once

#include <fmt/format.h>

#include <exception>
#include <string>
#include <string_view>

#include "base/integers.h"
#include "reserve.h"

#define SLUICE_EXPORT extern "C" __attribute__((used, visibility("default")))

namespace sluice::web {

extern "C" {
// JSON of a `CoreEvent`.
void host_event(const char* json, size_t bytes);
// The export that is running ends in this error. Neither string needs memory to be allocated.
void host_fail(const char* kind, const char* message);
}

// As `ErrorKind` in TypeScript. The strings last as long as the exception.
struct Failure {
  const char* kind;
  const char* message;
};
[[nodiscard]] Failure failure_of(const std::exception_ptr& error);
[[nodiscard]] std::exception_ptr error_of(const Failure& failure);

template <typename Body>
auto guarded(Body body) noexcept -> decltype(body()) try {
  hold_reserve();
  return body();
} catch (...) {
  const Failure failure = failure_of(std::current_exception());
  host_fail(failure.kind, failure.message);
  return decltype(body())();
}

[[nodiscard]] inline std::string_view text_at(const u32* text) {
  return {reinterpret_cast<const char*>(text + 1), *text};
}

[[nodiscard]] std::string json_string(std::string_view text);

template <typename Items, typename Write>
std::string listed(const Items& items, Write write) {
  std::string json;
  for (const auto& item : items) json += (json.empty() ? "" : ",") + write(item);
  return json;
}

template <typename... Args>
void send(std::string_view type, fmt::format_string<Args...> fields, Args&&... args) {
  const std::string json =
      fmt::format(R"({{"type":"{}",{}}})", type, fmt::format(fields, std::forward<Args>(args)...));
  host_event(json.data(), json.size());
}

}  // namespace sluice::web
