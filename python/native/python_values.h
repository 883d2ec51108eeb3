// Arrow's values as Python's, in the classes that DuckDB gives. It needs no PyArrow.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>

#include "sluice/arrow_abi.h"
#include "types/type.h"

namespace sluice::python {

// The row does not include the array's offset. Use and destroy it with the GIL.
using ValueMaker = std::function<nanobind::object(const ArrowArray&, i64 row)>;

// The SQL type tells what Arrow's cannot, such as a HUGEINT from a decimal. It may be `Null`.
[[nodiscard]] ValueMaker value_maker(const ArrowSchema& field, Type type);

}  // namespace sluice::python
