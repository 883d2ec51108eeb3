#include "exec/dispatch/devices.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/fork.h"
#include "cpu/simd.h"
#include "exec/listing.h"
#include "route/explanation.h"

namespace sluice::exec {
namespace {

#ifdef __APPLE__
constexpr std::array kPreferredApis = {Backend::Cuda, Backend::WebGpu, Backend::OpenCl};
#else
// OpenCL has the shorter round trip, and reports a lost device where wgpu may abort.
constexpr std::array kPreferredApis = {Backend::Cuda, Backend::OpenCl, Backend::WebGpu};
#endif

constexpr int kMostFailuresInARow = 3;

// Compiles and loads an empty kernel. Returns what went wrong, if anything did.
std::string problem_with_kernels(const gpu::Adapter& adapter) try {
  const std::unique_ptr<gpu::Device> device = adapter.open();
  const std::unique_ptr<gpu::Kernel> kernel =
      device->compile({.threads = gpu::kLeastThreads, .parameter_count = 1});
  while (!kernel->poll()) kernel->wait();
  return "";
} catch (const Error& error) {
  return error.what();
}

}  // namespace

Devices::Devices(const Options& options, Finder find_adapters)
    : wanted_(options.backend),
      device_(options.device),
      memory_limit_(options.memory_limit),
      threads_(options.threads),
      find_adapters_(std::move(find_adapters)) {
  after_fork(this, [this] {
    abandon(mutex_, gpu_, opened_, notices_mutex_, notices_);
    for (Api& api : apis_) abandon(api.adapters, api.missing, api.announced);
  });
}

Devices::~Devices() { forget_forks(this); }

Devices::Api& Devices::api_of(Backend backend) {
  return *std::ranges::find(apis_, backend, &Api::backend);
}

void Devices::find(Api& api) {
  try {
    if (api.adapters.empty() && api.missing.empty()) api.adapters = find_adapters_(api.backend);
  } catch (const Error& error) {
    api.missing = error.what();
  }
}

std::vector<size_t> Devices::candidates(Api& api) {
  find(api);
  std::vector<size_t> numbers;
  for (size_t number = 0; number < api.adapters.size(); ++number) {
    const gpu::Adapter& adapter = api.adapters[number];
    const bool may_use = wanted_ == api.backend || adapter.kind != gpu::Adapter::Kind::Software;
    if (may_use && gpu::is_named(device_, number, adapter)) numbers.push_back(number);
  }
  return numbers;
}

void Devices::require_named() {
  if (device_.empty() || has_named_) return;
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> offers;
  for (const Backend backend : kPreferredApis) {
    Api& api = api_of(backend);
    has_named_ = !candidates(api).empty();
    if (has_named_) return;
    offers.push_back(
        fmt::format("{} has {}", name_of(backend),
                    api.adapters.empty() ? "none" : gpu::numbered_names(api.adapters)));
  }
  fail(ErrorKind::Backend, "no GPU matches the device '{}': {}", device_,
       fmt::to_string(fmt::join(offers, "; ")));
}

bool Devices::try_to_open(Api& api, size_t number) {
  const gpu::Adapter& adapter = api.adapters[number];
  if (!adapter.problem.empty()) return false;
  try {
    // NOLINTNEXTLINE(modernize-make-unique): a `Gpu` cannot move, so it is built in place.
    gpu_.reset(new OpenGpu{api.backend, number, adapter, {adapter, memory_limit_, threads_}});
  } catch (const Error& error) {
    give_up(api, number, error);
  }
  return gpu_ != nullptr;
}

void Devices::give_up(Api& api, size_t number, const Error& error) {
  api.adapters[number].problem = error.what();
  if (std::exchange(streak_, {}).announced) api.announced.insert(number);
}

void Devices::announce_problem(Api& api, size_t number) {
  if (!api.announced.insert(number).second) return;
  add_notice(fmt::format("{}: {}", name_of(api.backend), gpu::describe(api.adapters[number])));
}

// Looking at an API starts its drivers, so a discrete CUDA device ends the search.
bool Devices::open_a_real_gpu() {
  for (const auto kind : {gpu::Adapter::Kind::Discrete, gpu::Adapter::Kind::Integrated}) {
    for (const Backend backend : kPreferredApis) {
      Api& api = api_of(backend);
      for (const size_t number : candidates(api)) {
        if (api.adapters[number].kind != kind) continue;
        if (try_to_open(api, number)) return true;
        announce_problem(api, number);
      }
    }
  }
  return false;
}

void Devices::open_forced() {
  Api& api = api_of(wanted_);
  const std::vector<size_t> numbers = candidates(api);
  const auto opened =
      std::ranges::find_if(numbers, [&](size_t number) { return try_to_open(api, number); });
  if (opened == numbers.end()) {
    fail(ErrorKind::Backend, "{} is unavailable: {}", name_of(wanted_),
         api.adapters.empty() ? api.missing : gpu::why_none_of(api.adapters, device_));
  }
  for (const size_t number : std::span(numbers.begin(), opened)) announce_problem(api, number);
}

OpenGpu& Devices::open() {
  const std::scoped_lock lock(mutex_);
  if (gpu_) return *gpu_;
  if (wanted_ == Backend::Auto || wanted_ == Backend::Cpu) {
    absent_ = wanted_ == Backend::Cpu || !open_a_real_gpu();
    if (absent_) fail(ErrorKind::Backend, "{}", route::kNoGpu);
  } else {
    open_forced();
  }
  opened_ = gpu_.get();
  return *gpu_;
}

void Devices::close() {
  const std::scoped_lock lock(mutex_);
  opened_ = nullptr;
  gpu_.reset();
}

void Devices::forget() {
  close();
  const std::scoped_lock lock(mutex_);
  absent_ = false;
  streak_ = {};
  for (Api& api : apis_) api = {api.backend};
}

void Devices::switch_to(Backend wanted) {
  forget();
  const std::scoped_lock lock(mutex_);
  wanted_ = wanted;
}

void Devices::note_failure(const Error& error, std::string_view consequence) {
  const std::scoped_lock lock(mutex_);
  if (!gpu_) return;
  const bool counts =
      wanted_ == Backend::Auto && dynamic_cast<const gpu::DeviceFull*>(&error) == nullptr;
  if (counts && ++streak_.failures == kMostFailuresInARow) {
    Api& api = api_of(gpu_->backend);
    give_up(api, gpu_->number, error);
    announce_problem(api, gpu_->number);
  } else if (!consequence.empty() && !(counts && std::exchange(streak_.announced, true))) {
    add_notice(fmt::format("{}; {}", error.what(), consequence));
  }
  opened_ = nullptr;
  gpu_.reset();
}

void Devices::add_notice(std::string notice) {
  const std::scoped_lock lock(notices_mutex_);
  notices_.push_back(std::move(notice));
}

std::vector<std::string> Devices::take_notices() {
  const std::scoped_lock lock(notices_mutex_);
  return std::exchange(notices_, {});
}

// CUDA's compiler comes apart from its driver, so only loading a kernel shows that the two agree.
// That takes a context, so it is tried only as far as the device that would be used.
void Devices::try_out_cuda() {
  Api& api = api_of(Backend::Cuda);
  for (const size_t number : candidates(api)) {
    gpu::Adapter& adapter = api.adapters[number];
    if (adapter.problem.empty()) adapter.problem = problem_with_kernels(adapter);
    if (adapter.problem.empty()) return;
  }
}

io::Rows Devices::describe(unsigned threads) {
  const std::scoped_lock lock(mutex_);
  if (!gpu_) try_out_cuda();
  Listing listing({{"backend", TypeId::Text},
                   {"device", TypeId::Integer},
                   {"available", TypeId::Boolean},
                   {"detail", TypeId::Text}});
  listing.text("cpu").null().integer(1).text(
      fmt::format("{} threads, {}", threads, cpu::simd::instruction_set()));
  for (Api& api : apis_) {
    const std::string_view name = name_of(api.backend);
    find(api);
    if (api.adapters.empty())
      listing.text(name).null().integer(0).text(
          fmt::format("{} is unavailable: {}", name, api.missing));
    for (size_t number = 0; number < api.adapters.size(); ++number) {
      const gpu::Adapter& adapter = api.adapters[number];
      listing.text(name).integer(number).integer(adapter.problem.empty() ? 1 : 0);
      listing.text(gpu::describe(adapter));
    }
  }
  return std::move(listing).finish();
}

}  // namespace sluice::exec
