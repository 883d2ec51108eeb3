// Python's values as the engine's.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "io/c_data/owned.h"
#include "sluice/sluice.h"

namespace sluice::python {

inline constexpr const char* kStreamCapsule = "arrow_array_stream";

using ParameterTuple = std::tuple<std::string, std::string, std::optional<std::string>>;

inline std::vector<Parameter> parameters_of(std::vector<ParameterTuple> tuples) {
  std::vector<Parameter> parameters;
  parameters.reserve(tuples.size());
  for (auto& [name, type, value] : tuples) {
    parameters.push_back({std::move(name), std::move(type), std::move(value)});
  }
  return parameters;
}

inline ArrowArrayStream* stream_in(nanobind::handle capsule) {
  auto* const stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (stream == nullptr) throw nanobind::python_error();
  return stream;
}

// Takes the stream over.
inline nanobind::capsule capsule_of(ArrowArrayStream& stream) {
  return {new ArrowArrayStream(std::exchange(stream, {})), kStreamCapsule,
          [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> place(static_cast<ArrowArrayStream*>(pointer));
            const io::Owned<ArrowArrayStream> released(*place);
          }};
}

}  // namespace sluice::python
