#include "reserve.h"

#include <atomic>
#include <cstdlib>
#include <new>

namespace sluice::web {
namespace {

constexpr size_t kReserveBytes = 64 << 10;
std::atomic<void*> reserve = nullptr;

void give_up_reserve() {
  std::free(reserve.exchange(nullptr));
  throw std::bad_alloc();
}

}  // namespace

void hold_reserve() noexcept {
  std::set_new_handler(give_up_reserve);
  if (reserve == nullptr) reserve = std::malloc(kReserveBytes);
}

}  // namespace sluice::web
