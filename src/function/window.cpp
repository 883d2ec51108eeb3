#include "function/registry.h"

namespace sluice {

std::span<const WindowFunction> window_functions() {
  using Kind = WindowCall::Kind;
  static constexpr auto kFunctions = std::to_array<WindowFunction>({
      {"row_number", Kind::RowNumber, {0}, TypeId::BigInt},
      {"rank", Kind::Rank, {0}, TypeId::BigInt},
      {"dense_rank", Kind::DenseRank, {0}, TypeId::BigInt},
      {"percent_rank", Kind::PercentRank, {0}, TypeId::Double},
      {"cume_dist", Kind::CumeDist, {0}, TypeId::Double},
      {"ntile", Kind::Ntile, {1}, TypeId::BigInt},
      {"lag", Kind::Lag, {1, 3}},
      {"lead", Kind::Lead, {1, 3}},
      {"first_value", Kind::Nth, {1}},
      {"last_value", Kind::Last, {1}},
      {"nth_value", Kind::Nth, {2}},
  });
  return kFunctions;
}

}  // namespace sluice
