#include "physical/refusal.h"

#include <fmt/format.h>

#include <array>

#include "function/spelling.h"

namespace sluice::physical {

std::string_view name_of(Guard guard) {
  constexpr std::array kNames = {"precision", "divergence", "capacity"};
  return kNames[static_cast<size_t>(guard)];
}

std::string Refusal::describe(const Schema& columns) const {
  return fmt::format("{} guard: {}{}", name_of(guard),
                     culprit ? spell(*culprit, columns) + " " : "", reason);
}

Refusal without_codes(Type type) {
  if (type.id == TypeId::Text) return {Guard::Divergence, "builds or parses text row by row"};
  if (type.is_bytes())
    return {Guard::Divergence, fmt::format("builds or reads a {} row by row", type.name())};
  return {Guard::Precision, fmt::format("may need more than 64 bits, as a {}", type.name())};
}

}  // namespace sluice::physical
