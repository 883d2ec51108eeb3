#pragma once

#include <nanobind/nanobind.h>

namespace sluice::python {

// Defines what `sluice.dask` runs in its tasks: `Partition`, `SplitQuery` and `split_partial`.
void define_partitions(nanobind::module_& module);

}  // namespace sluice::python
