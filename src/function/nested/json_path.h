// Paths into a JSON value: $.a[0], $.*, $[#-1], the pointer /a/0, or one key.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/json/scanner.h"

namespace sluice::nested {

class JsonPath {
 public:
  // Nothing if it is malformed.
  [[nodiscard]] static std::optional<JsonPath> parse(std::string_view text);

  [[nodiscard]] bool has_wildcard() const;
  // The values that it leads to. False if the text is no JSON.
  [[nodiscard]] bool find(std::string_view json, std::vector<io::json::Token>& found);

 private:
  // It leads into an object if it has a key, and into an array if it has an index.
  struct Step {
    std::optional<std::string> key;
    std::optional<i64> index;  // A negative one counts from the end.
    bool is_wildcard = false;
  };

  bool read_steps(std::string_view text);
  void read_pointer(std::string_view text);
  void follow(const Step& step, io::json::Shape shape, std::vector<io::json::Token>& found) const;

  std::vector<Step> steps_;
  std::vector<io::json::Member> children_;
  std::vector<io::json::Token> parents_;
};

}  // namespace sluice::nested
