// The named arguments that `read_csv` and `read_json` share.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/textual/spelling.h"
#include "types/type.h"

namespace sluice::io::textual {

// A list or a struct is written as JSON.
using Arguments = std::map<std::string, std::string>;

struct Argument {
  std::string_view function;
  std::string_view name;
  std::string_view value;

  [[nodiscard]] bool flag() const;
  [[nodiscard]] u64 line_count() const;
  // A struct's names and values in order. A list's items have empty names.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> items() const;
  [[noreturn]] void reject(std::string_view expected) const;
};

struct Options {
  std::string_view function;
  std::string encoding;  // As iconv names it. Empty for UTF-8.
  Spelling spelling;
  bool all_varchar = false;
  bool ignores_errors = false;
  Schema types;                     // One without a name is for the column in its place.
  bool lists_every_column = false;  // `types` does, in order.

  // False for an argument that is not among these.
  bool apply(const Argument& argument);
  [[nodiscard]] std::optional<Type> declared_type(std::string_view name, size_t place) const;
};

}  // namespace sluice::io::textual
