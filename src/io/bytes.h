#pragma once

#include <memory>
#include <string_view>

namespace sluice::io {

// Bytes from a file, a pipe or a host, with whatever keeps them alive.
struct Bytes {
  // Hears that [begin, end) of the view will not be read again soon. It stays readable.
  using Release = void (*)(std::string_view view, std::size_t begin, std::size_t end);

  std::string_view view;
  std::shared_ptr<const void> owner;
  Release release = nullptr;
};

}  // namespace sluice::io
