#pragma once

namespace sluice::web {

// Throwing needs memory too, and the C++ library aborts if it finds none. This sets some aside, and
// each throw or rethrow that would find none is given a piece of it.
void hold_reserve() noexcept;

}  // namespace sluice::web
