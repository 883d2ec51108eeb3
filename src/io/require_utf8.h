#pragma once

#include "storage/column.h"

namespace sluice::io {

// Throws if it is a column of text that is not UTF-8. A repeated string is checked once.
void require_utf8(const Column& column, Workers& workers);
void require_utf8(const Vector& values);

}  // namespace sluice::io
