// How every host spells the options.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "sluice/sluice.h"

namespace sluice {

inline constexpr auto kBackendNames = std::to_array<std::pair<std::string_view, Backend>>({
    {"auto", Backend::Auto},
    {"cpu", Backend::Cpu},
    {"cuda", Backend::Cuda},
    {"webgpu", Backend::WebGpu},
    {"opencl", Backend::OpenCl},
});

inline constexpr auto kPolicyNames = std::to_array<std::pair<std::string_view, Policy>>({
    {"calibrated", Policy::Calibrated},
    {"threshold", Policy::Threshold},
});

inline constexpr auto kFormatNames = std::to_array<std::pair<std::string_view, Format>>({
    {"table", Format::Table},
    {"csv", Format::Csv},
    {"json", Format::Json},
    {"arrow", Format::Arrow},
    {"parquet", Format::Parquet},
    {"spreadsheet", Format::Spreadsheet},
});

}  // namespace sluice
