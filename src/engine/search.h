#pragma once

#include "engine/dispatcher.h"
#include "text/index.h"

namespace sluice::engine {

// Chooses a method, builds its signatures if they are due, and dispatches both phases. Under
// EXPLAIN it returns only a bound.
Task<text::DocumentSetPtr> find_matches(const plan::Search& search, text::Index& index,
                                        Dispatcher& dispatcher);

}  // namespace sluice::engine
