// Arrow's writers keep their own schema under the key "ARROW:schema", for types that Parquet lacks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace sluice::io::parquet {

struct ArrowField {
  i64 duration_nanos = 0;  // In one unit of a duration, and 0 for any other type.
  std::string extension;
};

// One for each top-level field. None if the schema is malformed, since rows can be read without it.
[[nodiscard]] std::vector<ArrowField> read_arrow_fields(std::string_view encoded_schema);

}  // namespace sluice::io::parquet
