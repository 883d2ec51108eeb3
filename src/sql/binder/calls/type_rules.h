// The binder uses the rules of function/binding as its own.
#pragma once

#include "function/binding/build.h"
#include "function/binding/coercion.h"
#include "function/binding/conditions.h"

namespace sluice::sql {
using namespace binding;
}  // namespace sluice::sql
