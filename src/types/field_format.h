// The patterns of `printf`, such as '%5.2f', and of `format`, such as '{:>8}'.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/vector.h"

namespace sluice {

class FieldFormat {
 public:
  enum class Style : u8 { Percent, Braces };

  // How one value is written, and the text before it.
  struct Field {
    std::string before;
    size_t argument = 0;
    std::string fill = " ";
    char align = 0;  // One of < > ^, or = for zeros after the sign.
    char sign = 0;   // For a number that is not negative.
    bool is_alternate = false;
    char separator = 0;  // Between thousands.
    size_t width = 0;
    std::optional<size_t> precision;
    char letter = 0;
  };

  // Each type is BOOLEAN, an integer, DOUBLE or VARCHAR.
  FieldFormat(std::string_view pattern, Style style, std::span<const Type> types);

  // Empty unless the pattern is malformed or does not suit the types.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  // Appends a row of Valid values, of which a vector with one row is a constant. It fails if there
  // is a fault, or if %c is given no ASCII character.
  [[nodiscard]] bool write(std::span<const Vector* const> values, size_t row,
                           std::string& out) const;

 private:
  Style style_;
  std::vector<Field> fields_;
  std::string after_;
  std::string fault_;
};

}  // namespace sluice
