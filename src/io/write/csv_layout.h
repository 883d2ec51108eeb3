#pragma once

namespace sluice::io {

struct CsvLayout {
  char delimiter = ',';  // One of those for which any text is quoted.
  bool has_header = true;

  bool operator==(const CsvLayout&) const = default;
};

}  // namespace sluice::io
