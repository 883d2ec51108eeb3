#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

// What the shared library exports.
#define SLUICE_API [[gnu::visibility("default")]]
#define SLUICE_PRIVATE [[gnu::visibility("hidden")]]

namespace sluice {

enum class ErrorKind : std::uint8_t {
  Syntax,       // The text is not SQL.
  Binding,      // An unknown name, or types that do not fit.
  Unsupported,  // Valid input that Sluice refuses by name.
  Data,         // A value overflowed, failed a cast or left a function's domain.
  File,         // A file is missing, unreadable or malformed.
  Backend,      // A forced back end is absent, failed, or cannot run the query.
  Cancelled,
};

// Everything Sluice throws. `what()` names the cause and the place.
class SLUICE_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message);
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace sluice
