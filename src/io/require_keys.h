#pragma once

#include "base/error.h"
#include "types/packed.h"

namespace sluice::io {

// Throws if a map's entry or its key is NULL, which a file may claim but no map can hold.
inline void require_keys(std::string_view entries) {
  while (!entries.empty()) {
    const packed::Item entry = packed::take(entries);
    if (entry == packed::kNull || packed::items_in(entry).starts_with(packed::kNull))
      fail(ErrorKind::Data, "a map has a key that is NULL");
  }
}

}  // namespace sluice::io
