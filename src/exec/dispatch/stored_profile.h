// The profile that `sluice calibrate` stores, as JSON.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "route/profile.h"

namespace sluice::exec {

template <typename Rates>
using NamedRate = std::pair<std::string_view, double Rates::*>;

// These names are the format's.
inline constexpr auto kCpuRates = std::to_array<NamedRate<route::CpuRates>>({
    {"wake_us", &route::CpuRates::wake_us},
    {"thread_gain", &route::CpuRates::thread_gain},
    {"memory_ns", &route::CpuRates::memory_ns},
    {"filter_ns", &route::CpuRates::filter_ns},
    {"reduce_ns", &route::CpuRates::reduce_ns},
    {"update_ns", &route::CpuRates::update_ns},
    {"miss_ns", &route::CpuRates::miss_ns},
    {"hash_ns", &route::CpuRates::hash_ns},
    {"operator_ns", &route::CpuRates::operator_ns},
    {"group_ns", &route::CpuRates::group_ns},
});
inline constexpr auto kGpuRates = std::to_array<NamedRate<route::GpuRates>>({
    {"compile_ms", &route::GpuRates::compile_ms},
    {"round_trip_us", &route::GpuRates::round_trip_us},
    {"upload_ns", &route::GpuRates::upload_ns},
    {"read_back_ns", &route::GpuRates::read_back_ns},
    {"read_ns", &route::GpuRates::read_ns},
    {"local_atomic_ns", &route::GpuRates::local_atomic_ns},
    {"global_atomic_ns", &route::GpuRates::global_atomic_ns},
    {"hot_atomic_ns", &route::GpuRates::hot_atomic_ns},
});

// Nothing if none is stored. One that is stale or damaged is ignored, with a notice.
[[nodiscard]] std::optional<route::Profile> load_profile(
    const std::function<void(std::string_view)>& notify);
// Returns where. Throws `ErrorKind::File`.
std::filesystem::path store_profile(const route::Profile& profile);

}  // namespace sluice::exec
