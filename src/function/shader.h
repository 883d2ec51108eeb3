// What a function needs to write itself in the kernel language of gpu/dialect.h. A BOOLEAN is a
// bool, a float is an f64, and every other value is a signed w64. Each operator is computed for
// every row, beside flags for NULL and Error.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "function/bounds.h"
#include "function/guard.h"

namespace sluice::shader {

// Thrown for a call that a device cannot compute. The reason follows the call in a sentence.
struct HostOnly {
  Guard guard;
  const char* reason;
};

// For a constant of the engine's own, which the compiler may then fold.
[[nodiscard]] std::string wide_literal(i64 value);

// Conditions as text, folding "true" and "false".
[[nodiscard]] std::string either(const std::string& a, const std::string& b);
[[nodiscard]] std::string both(const std::string& a, const std::string& b);
[[nodiscard]] std::string negated(const std::string& a);
[[nodiscard]] std::string choose(const std::string& condition, const std::string& then,
                                 const std::string& otherwise);

[[nodiscard]] std::string_view kernel_type(Type type);
// A float's value, rounded to a FLOAT if that is the type.
[[nodiscard]] std::string rounded_to(Type type, const std::string& value);

struct Value {
  Type type;
  std::string value;
  std::string null = "false";  // May also hold for an Error, which comes first.
  std::string error = "false";
  ValueBounds bounds;

  [[nodiscard]] std::string is_null() const { return both(null, negated(error)); }
  [[nodiscard]] std::string is_valid() const { return negated(either(null, error)); }
  [[nodiscard]] std::string is_true() const { return both(value, is_valid()); }
  // A w64 that sorts as the value does.
  [[nodiscard]] std::string ordinal() const;
};
using Values = std::span<const Value>;

// SQL's order, of two Valid values of one type.
[[nodiscard]] std::string is_less(const Value& a, const Value& b);
[[nodiscard]] std::string is_equal(const Value& a, const Value& b);

// What an operator computes.
struct Formula {
  std::string value;
  std::string fails = "false";
  std::string null = "false";
};

// The body of a kernel. Whatever a literal can change must be a parameter.
class Writer {
 public:
  virtual ~Writer() = default;

  template <typename... Args>
  void line(fmt::format_string<const Args&...> text, const Args&... args) {
    append(text_of_format(text), fmt::make_format_args(args...), "\n");
  }
  // Starts a block, which `close` ends.
  template <typename... Args>
  void open(fmt::format_string<const Args&...> text, const Args&... args) {
    append(text_of_format(text), fmt::make_format_args(args...), " {\n");
  }
  void otherwise() { append("", {}, "} else {\n"); }
  void close() { append("", {}, "}\n"); }

  // Both return the new name. `let` passes a name or a literal through.
  std::string let(std::string_view type, const std::string& value);
  std::string var(std::string_view type, std::string_view value);

  virtual std::string parameter(u32 value) = 0;
  std::string wide_parameter(u64 value);
  std::string real_parameter(double value);
  // 10^digits. Throws HostOnly if a w64 cannot hold it.
  std::string unit_parameter(int digits);

  // Finds the last of the ascending `keys` that is not above the w64 `needle`, or else the first.
  // Returns the w64 at that place of `values`, which may be `keys` again.
  virtual std::string look_up(std::span<const i64> keys, std::span<const i64> values,
                              const std::string& needle) = 0;

 private:
  virtual void append(fmt::string_view text, fmt::format_args args, std::string_view end) = 0;

  u32 names_ = 0;
};

}  // namespace sluice::shader
