#pragma once

#include <memory>
#include <string_view>

namespace sluice::io {

// Bytes from a file, a pipe or a host, with whatever keeps them alive.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

}  // namespace sluice::io
