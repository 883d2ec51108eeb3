#include "calls.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "types/value_text.h"

namespace sluice::web {
namespace {

constexpr std::array kKinds = {"syntax", "binding", "unsupported", "data",
                               "file",   "backend", "closed"};

}  // namespace

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

Failure failure_of(const std::exception_ptr& error) {
  constexpr Failure kNoMemory{"memory",
                              "out of memory: tables and results share WebAssembly's 4 GiB at "
                              "most; drop a table, or ask for fewer rows"};
  try {
    std::rethrow_exception(error);
  } catch (const Error& thrown) {
    return {kKinds.at(static_cast<size_t>(thrown.kind())), thrown.what()};
  } catch (const std::bad_alloc&) {
    return kNoMemory;
  } catch (const std::length_error&) {
    return kNoMemory;
  } catch (const std::exception& thrown) {
    return {"internal", thrown.what()};
  } catch (...) {
    return {"internal", "an unknown exception"};
  }
}

std::exception_ptr error_of(const Failure& failure) {
  const std::string_view kind = failure.kind;
  if (kind == "memory") return std::make_exception_ptr(std::bad_alloc());
  const auto known = std::ranges::find(kKinds, kind);
  if (known == kKinds.end()) return std::make_exception_ptr(std::runtime_error(failure.message));
  return std::make_exception_ptr(
      Error(static_cast<ErrorKind>(known - kKinds.begin()), failure.message));
}

}  // namespace sluice::web
