#pragma once

#include <string_view>

#include "base/error.h"

namespace sluice::io {

// Runs `body`, and puts the place, such as `file "a.csv"`, before the message of an Error from it.
template <typename Body>
decltype(auto) within(std::string_view noun, std::string_view name, Body&& body) {
  try {
    return body();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) throw;
    fail(error.kind(), "{} \"{}\": {}", noun, name, error.what());
  }
}

}  // namespace sluice::io
