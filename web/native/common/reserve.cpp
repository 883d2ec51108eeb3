#include "reserve.h"

#include <array>
#include <atomic>
#include <cstdlib>

namespace sluice::web {
namespace {

// Small, so that they can be had again however scattered the free memory is.
constexpr size_t kPieceBytes = 512;

std::array<std::atomic<void*>, 256> pieces;
std::atomic<bool> is_whole = false;

void make_room() {
  // Volatile, or the compiler would take the attempt to succeed.
  void* volatile room = std::malloc(kPieceBytes);
  for (size_t piece = 0; room == nullptr && piece < pieces.size(); ++piece) {
    room = pieces[piece].exchange(nullptr);
    is_whole = false;
  }
  std::free(room);
}

}  // namespace

void hold_reserve() noexcept {
  if (is_whole.exchange(true)) return;
  for (std::atomic<void*>& piece : pieces) {
    if (piece == nullptr) piece = std::malloc(kPieceBytes);
    if (piece != nullptr) continue;
    is_whole = false;
    return;
  }
}

}  // namespace sluice::web

// The linker's --wrap fixes these names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void* __real___cxa_allocate_exception(size_t bytes) noexcept;
void __real___cxa_rethrow_primary_exception(void* thrown);

void* __wrap___cxa_allocate_exception(size_t bytes) noexcept {
  sluice::web::make_room();
  return __real___cxa_allocate_exception(bytes);
}

void __wrap___cxa_rethrow_primary_exception(void* thrown) {
  sluice::web::make_room();
  __real___cxa_rethrow_primary_exception(thrown);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
