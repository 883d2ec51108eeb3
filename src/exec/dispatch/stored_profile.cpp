#include "exec/dispatch/stored_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.h"
#include "base/os/process.h"
#include "base/user_cache.h"
#include "exec/dispatch/devices.h"
#include "sluice/names.h"

namespace sluice::exec {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;

// Empty where there is no place for it.
fs::path profile_path() { return user_cache_path("SLUICE_PROFILE", "profile.json"); }

const std::string& this_machine() {
  static const std::string kMachine = [] {
    const std::string name = os::processor_name();
    return fmt::format("{}, {} threads", name.empty() ? "a processor" : name,
                       std::thread::hardware_concurrency());
  }();
  return kMachine;
}

template <typename Rates, size_t kCount>
Json to_json(const Rates& rates, const std::array<NamedRate<Rates>, kCount>& names) {
  Json object;
  for (const auto& [name, member] : names) object[name] = rates.*member;
  return object;
}

template <typename Rates, size_t kCount>
Rates rates_in(const Json& object, const std::array<NamedRate<Rates>, kCount>& names) {
  Rates rates;
  for (const auto& [name, member] : names) {
    rates.*member = object.at(name).template get<double>();
    if (!(rates.*member > 1e-9 && rates.*member < 1e9))
      fail(ErrorKind::File, "is damaged: {} is {}", name, rates.*member);
  }
  return rates;
}

route::Profile profile_in(const Json& json) {
  if (const Json& version = json.at("version"); version != kVersion)
    fail(ErrorKind::File, "is stale: it has version {}, and this release reads {}", version.dump(),
         kVersion);
  if (const auto machine = json.at("machine").get<std::string>(); machine != this_machine())
    fail(ErrorKind::File, "is stale: it was measured on {}, and this is {}", machine,
         this_machine());
  route::Profile profile{rates_in(json.at("cpu"), kCpuRates)};
  for (const Json& gpu : json.at("gpus")) {
    const auto name = gpu.at("backend").get<std::string>();
    const auto known =
        std::ranges::find(kBackendNames, name, [](const auto& entry) { return entry.first; });
    if (known == kBackendNames.end())
      fail(ErrorKind::File, "is damaged: '{}' is no back end", name);
    profile.gpus.push_back(
        {known->second, gpu.at("name").get<std::string>(), rates_in(gpu.at("rates"), kGpuRates)});
  }
  return profile;
}

route::Profile read_profile(const fs::path& path) try {
  constexpr std::uintmax_t kMostBytes = 16 << 10;
  if (!fs::is_regular_file(path) || fs::file_size(path) > kMostBytes)
    fail(ErrorKind::File, "is damaged: it is not a small file");
  std::ifstream file(path);
  if (!file) fail(ErrorKind::File, "cannot be read: {}", std::strerror(errno));
  return profile_in(Json::parse(file));
} catch (const Json::exception& error) {
  const std::string_view what = error.what();
  fail(ErrorKind::File, "is damaged: {}", what.substr(what.find("] ") + 2));
}

}  // namespace

std::optional<route::Profile> load_profile(const std::function<void(std::string_view)>& notify) {
  const fs::path path = profile_path();
  std::error_code absent;
  if (!fs::exists(path, absent)) return std::nullopt;
  try {
    return read_profile(path);
  } catch (const std::exception& error) {
    notify(fmt::format("the profile {} {}; it is ignored, and `sluice calibrate` renews it",
                       path.string(), error.what()));
    return std::nullopt;
  }
}

fs::path store_profile(const route::Profile& profile) {
  Json json = {{"version", kVersion},
               {"machine", this_machine()},
               {"cpu", to_json(profile.cpu, kCpuRates)},
               {"gpus", Json::array()}};
  for (const route::MeasuredGpu& gpu : profile.gpus) {
    json["gpus"].push_back({{"backend", name_of(gpu.backend)},
                            {"name", gpu.name},
                            {"rates", to_json(gpu.rates, kGpuRates)}});
  }
  fs::path path = profile_path();
  if (path.empty()) fail(ErrorKind::File, "the profile has no place: set SLUICE_PROFILE to a path");
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_regular_file(path, error))
    fail(ErrorKind::File, "cannot write the profile {}: it is not a regular file", path.string());
  fs::create_directories(path.parent_path(), error);

  // Another process may be reading the old one.
  const fs::path temporary = fmt::format("{}.{}.tmp", path.string(), os::process_id());
  std::ofstream file(temporary);
  file << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  file.close();
  if (!file || std::rename(temporary.c_str(), path.c_str()) != 0) {
    const std::string reason = std::strerror(errno);
    fs::remove(temporary, error);
    fail(ErrorKind::File, "cannot write the profile {}: {}", path.string(), reason);
  }
  return path;
}

}  // namespace sluice::exec
