#pragma once

#include "function/binding/build.h"
#include "sql/binder/calls/coercion.h"
