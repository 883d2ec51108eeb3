#pragma once

#include "function/binding/conditions.h"
#include "sql/binder/calls/coercion.h"
