// The module links no Arrow library, so that it works beside any PyArrow or none. It has an
// `io::arrow_library` of its own, which calls `sluice._arrow_files`.
#pragma once

#include <nanobind/nanobind.h>

namespace sluice::python {

// The classes through which that module reads.
void define_arrow_files(nanobind::module_& module);

}  // namespace sluice::python
