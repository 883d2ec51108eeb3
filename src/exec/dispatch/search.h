#pragma once

#include "exec/dispatch/dispatcher.h"
#include "text/index.h"

namespace sluice::exec {

// Chooses a method, builds its signatures if they are due, and dispatches both phases. Under
// EXPLAIN it returns only a bound.
Task<text::DocumentSetPtr> find_matches(const physical::Search& search, text::Index& index,
                                        Dispatcher& dispatcher);

}  // namespace sluice::exec
