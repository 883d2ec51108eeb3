// Stands in for NVIDIA's driver, as a card with three multiprocessors and an H100's other limits.
// Commands are deferred: each query of a stream runs just one. Environment variables change it:
//
//   SLUICE_EMULATOR_CARDS   each card's compute capability, such as "61 90"
//   SLUICE_EMULATOR_DRIVER  the driver's version, such as 12040
//   SLUICE_EMULATOR_PINNED  how many blocks of memory can be pinned at once
//   SLUICE_EMULATOR_FAULT   while it is set: "fail" fails kernels, "sticky" fails every later call
//                           too, "drop" skips launches silently, "load" refuses modules,
//                           "first-load" only the first, and "start" refuses to start
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <set>
#include <sstream>
#include <string_view>
#include <utility>

#include "workgroup.h"

namespace {

constexpr int kOutOfMemory = 2;
constexpr int kInvalidContext = 201;
constexpr int kNoBinary = 209;
constexpr int kNotReady = 600;
constexpr int kSticky = 719;
constexpr int kDriverMismatch = 803;
constexpr int kFailed = 999;
constexpr size_t kMemoryBytes = size_t{4} << 30;

using Bytes = std::vector<char>;

std::string_view setting(const char* variable, const char* otherwise) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : otherwise;
}

bool has_fault(std::string_view fault) { return setting("SLUICE_EMULATOR_FAULT", "") == fault; }

std::vector<int> capabilities() {
  std::istringstream list{std::string(setting("SLUICE_EMULATOR_CARDS", "90"))};
  std::vector<int> all;
  for (int each = 0; list >> each;) all.push_back(each);
  return all;
}

struct Context {
  std::atomic<bool> retained = false;
  std::atomic<int> sticky = 0;
};
std::array<Context, 8> contexts;
thread_local Context* current = nullptr;

// What a call that needs a context returns, unless it is 0.
int context_error() { return current == nullptr ? kInvalidContext : current->sticky.load(); }

struct Stream {
  std::deque<std::function<bool()>> commands;
  bool failed = false;

  int add(std::function<void()> command) {
    if (context_error() != 0) return context_error();
    commands.emplace_back([command = std::move(command)] {
      command();
      return true;
    });
    return 0;
  }
};

struct Event {
  Stream* stream = nullptr;
  int pending = 0;  // Of its records, those that the stream has yet to reach.
};

// Never destroyed, because a connection may close as the process exits.
auto& pinned = *new std::set<const void*>;
std::mutex pinned_mutex;

Bytes copy_of(const void* from, size_t size) {
  return {static_cast<const char*>(from), static_cast<const char*>(from) + size};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): NVIDIA's interface.
extern "C" {

int cuInit(unsigned) { return has_fault("start") ? kDriverMismatch : 0; }

int cuDriverGetVersion(int* version) {
  *version = std::stoi(std::string(setting("SLUICE_EMULATOR_DRIVER", "13020")));
  return 0;
}

int cuCtxGetCurrent(Context** context) {
  *context = current;
  return 0;
}

int cuCtxSetCurrent(Context* context) {
  current = context;
  return 0;
}

int cuDevicePrimaryCtxRetain(Context** context, int device) {
  *context = &contexts.at(static_cast<size_t>(device));
  (*context)->retained = true;
  return 0;
}

int cuDevicePrimaryCtxGetState(int device, unsigned*, int* active) {
  *active = contexts.at(static_cast<size_t>(device)).retained ? 1 : 0;
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = static_cast<int>(capabilities().size());
  return 0;
}

int cuFuncSetAttribute(void*, int, int) { return context_error(); }

int cuGetErrorString(int, const char** text) {
  *text = "emulated failure";
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, static_cast<size_t>(size), "Emulated sm_%d, for tests",
                capabilities().at(static_cast<size_t>(device)));
  return 0;
}

int cuDeviceTotalMem_v2(size_t* bytes, int) {
  *bytes = kMemoryBytes;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int capability = capabilities().at(static_cast<size_t>(device));
  switch (attribute) {
    case 1: *value = 1024; break;
    case 16: *value = 3; break;
    case 18: *value = 0; break;
    case 75: *value = capability / 10; break;
    case 76: *value = capability % 10; break;
    case 97: *value = 227 << 10; break;
    default: return kFailed;
  }
  return 0;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int threads, size_t) {
  *blocks = threads <= 256 ? 2 : 1;
  return 0;
}

int cuStreamCreate(Stream** stream, unsigned) {
  if (context_error() != 0) return context_error();
  *stream = new Stream;
  return 0;
}

int cuStreamDestroy_v2(Stream* stream) {
  delete stream;
  return 0;
}

int cuStreamQuery(Stream* stream) {
  static std::mutex device;
  const std::scoped_lock lock(device);
  if (context_error() != 0) return context_error();
  if (stream->commands.empty()) return stream->failed ? kFailed : 0;
  stream->failed |= !stream->commands.front()();
  stream->commands.pop_front();
  return kNotReady;
}

int cuStreamSynchronize(Stream* stream) {
  int status = kNotReady;
  while (status == kNotReady) status = cuStreamQuery(stream);
  return status;
}

int cuEventCreate(Event** event, unsigned) {
  if (context_error() != 0) return context_error();
  *event = new Event;
  return 0;
}

int cuEventDestroy_v2(Event* event) {
  delete event;
  return 0;
}

int cuEventRecord(Event* event, Stream* stream) {
  event->stream = stream;
  ++event->pending;
  return stream->add([event] { --event->pending; });
}

int cuEventSynchronize(Event* event) {
  while (event->pending != 0) {
    if (const int status = cuStreamQuery(event->stream); status != kNotReady) return status;
  }
  return context_error();
}

int cuMemAlloc_v2(void** memory, size_t size) {
  if (context_error() != 0) return context_error();
  *memory = size <= kMemoryBytes ? std::malloc(size) : nullptr;
  if (*memory == nullptr) return kOutOfMemory;
  std::memset(*memory, 0xa5, size);
  return 0;
}

int cuMemFree_v2(void* memory) {
  std::free(memory);
  return 0;
}

int cuMemAllocHost_v2(void** memory, size_t size) {
  const std::scoped_lock lock(pinned_mutex);
  if (pinned.size() >= std::stoul(std::string(setting("SLUICE_EMULATOR_PINNED", "9999"))))
    return kOutOfMemory;
  const int status = cuMemAlloc_v2(memory, size);
  if (status == 0) pinned.insert(*memory);
  return status;
}

int cuMemFreeHost(void* memory) {
  const std::scoped_lock lock(pinned_mutex);
  pinned.erase(memory);
  return cuMemFree_v2(memory);
}

// A pinned block is read only when the command runs, and other memory at once.
int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t size, Stream* stream) {
  if (const std::scoped_lock lock(pinned_mutex); pinned.contains(from))
    return stream->add([=] { std::memcpy(to, from, size); });
  return stream->add(
      [to, bytes = copy_of(from, size)] { std::memcpy(to, bytes.data(), bytes.size()); });
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size, Stream* stream) {
  return stream->add([=] { std::memcpy(to, from, size); });
}

int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t size, Stream* stream) {
  return cuMemcpyDtoHAsync_v2(to, from, size, stream);
}

int cuMemsetD32Async(unsigned* to, unsigned value, size_t count, Stream* stream) {
  return stream->add([=] { std::fill_n(to, count, value); });
}

int cuModuleLoadData(emulator::HostKernel** module, const char* source) {
  if (context_error() != 0) return context_error();
  static std::atomic<int> loads = 0;
  if (has_fault("load") || (has_fault("first-load") && loads++ == 0)) return kNoBinary;
  try {
    *module = new emulator::HostKernel(source);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return kFailed;
  }
}

int cuModuleUnload(emulator::HostKernel* module) {
  delete module;
  return 0;
}

int cuModuleGetFunction(void** function, void* module, const char*) {
  *function = module;
  return 0;
}

int cuLaunchKernel(emulator::HostKernel* kernel, unsigned workgroups, unsigned, unsigned,
                   unsigned threads, unsigned, unsigned, unsigned shared_bytes, Stream* stream,
                   void** arguments, void**) {
  if (workgroups == 0 || threads > 1024 || shared_bytes > 227 << 10) return kFailed;
  if (context_error() != 0) return context_error();
  if (has_fault("drop")) return 0;
  std::vector<Bytes> copies;
  for (const size_t size : kernel->argument_sizes()) copies.push_back(copy_of(*arguments++, size));
  stream->commands.emplace_back([=]() mutable {
    std::vector<void*> pointers;
    pointers.reserve(copies.size());
    for (Bytes& copy : copies) pointers.push_back(copy.data());
    if (has_fault("sticky")) current->sticky = kSticky;
    return !has_fault("fail") && kernel->run({workgroups, threads, shared_bytes}, pointers.data());
  });
  return 0;
}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)
