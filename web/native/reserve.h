#pragma once

namespace sluice::web {

// Throwing needs memory too. This sets some aside, which is given up when an allocation fails.
void hold_reserve() noexcept;

}  // namespace sluice::web
