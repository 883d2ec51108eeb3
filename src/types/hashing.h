// unordered_dense is the faster, but some systems do not package it. No hash depends on the
// process.
#pragma once

#ifdef SLUICE_LACKS_UNORDERED_DENSE
#include <string_view>
#include <unordered_map>
#else
#include <ankerl/unordered_dense.h>
#endif

#include "base/buffer.h"

namespace sluice {

#ifdef SLUICE_LACKS_UNORDERED_DENSE
// The standard hash of an integer is the integer itself.
template <typename T>
struct Hash {
  std::size_t operator()(const T& value) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return std::hash<T>{}(value);
    } else {
      return Hash<std::string_view>{}({reinterpret_cast<const char*>(&value), sizeof(value)});
    }
  }
};
template <typename Key, typename Value>
using HashMap = std::unordered_map<Key, Value, Hash<Key>, std::equal_to<Key>,
                                   CountedAllocator<std::pair<const Key, Value>>>;
#else
template <typename T>
using Hash = ankerl::unordered_dense::hash<T>;
template <typename Key, typename Value>
using HashMap = ankerl::unordered_dense::map<Key, Value, Hash<Key>, std::equal_to<Key>,
                                             CountedAllocator<std::pair<Key, Value>>>;
#endif

}  // namespace sluice
