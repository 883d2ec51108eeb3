// The named arguments that `read_csv` and `read_json` share.
#pragma once

#include <map>
#include <string>

#include "io/textual/encoding.h"
#include "io/textual/spelling.h"

namespace sluice::io::textual {

using Arguments = std::map<std::string, std::string>;

struct Argument {
  std::string_view function;
  std::string_view name;
  std::string_view value;

  [[nodiscard]] bool flag() const;
  [[nodiscard]] u64 line_count() const;
  [[noreturn]] void reject(std::string_view expected) const;
};

struct Options {
  Encoding encoding = Encoding::Detected;
  Spelling spelling;
  bool all_varchar = false;

  // False for an argument that is not among these.
  bool apply(const Argument& argument);
};

}  // namespace sluice::io::textual
