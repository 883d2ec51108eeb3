#pragma once

#include <nanobind/nanobind.h>

namespace sluice::python {

// `RowReader`, which gives a result's rows as tuples.
void define_row_reader(nanobind::module_& module);

}  // namespace sluice::python
