// The binder uses the rules of function/binding as its own.
#pragma once

#include "function/binding/coercion.h"

namespace sluice::sql {
using namespace binding;
}  // namespace sluice::sql
