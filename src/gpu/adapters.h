#pragma once

#include <string_view>
#include <vector>

#include "gpu/device.h"
#include "sluice/sluice.h"

namespace sluice::gpu {

[[nodiscard]] std::string_view name_of(Backend backend);

// The devices of one API, the likely fastest first, with any that have a `problem`. A device's
// place is its number. Throws `ErrorKind::Backend`, saying why, if there is none.
[[nodiscard]] std::vector<Adapter> find_adapters(Backend backend);

// Whether `Options::device` means this one. Empty means any.
[[nodiscard]] bool is_named(std::string_view device, size_t number, const Adapter& adapter);

// The first that is named and has no problem. Throws `ErrorKind::Backend`, saying why, if none is.
[[nodiscard]] Adapter choose_adapter(Backend backend, std::string_view device = "");

// Why none of these can be chosen: their problems, or that `device` names none of them.
[[nodiscard]] std::string why_none_of(std::span<const Adapter> adapters, std::string_view device);

// Such as "0: NVIDIA H100, 1: llvmpipe (software)".
[[nodiscard]] std::string numbered_names(std::span<const Adapter> adapters);

// Its kind and its limits, or its problem, for a person.
[[nodiscard]] std::string describe(const Adapter& adapter);

}  // namespace sluice::gpu
