#include "workgroup.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "cache.h"

namespace emulator {
namespace {

constexpr std::size_t kMostThreads = 1024;
constexpr std::size_t kStackBytes = 64 << 10;
constexpr std::size_t kWorkgroupBytes = 256 << 10;
constexpr unsigned char kUndefined = 0xa5;

constexpr const char* kEntryPoints = R"(
extern "C" void run_thread(void** arguments) { call_kernel(sluice_kernel, arguments); }
extern "C" void argument_sizes(unsigned long* sizes) { size_arguments(sluice_kernel, sizes); }
)";

bool run_program(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t child = 0;
  int status = 0;
  return posix_spawn(&child, words[0], nullptr, nullptr, words.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

bool compile(const std::string& text, const std::string& library) {
  const std::string source = library + ".cpp";
  std::ofstream(source) << text;
  const bool built =
      run_program({HOST_COMPILER, "-std=c++20", "-w", "-shared", "-fPIC", "-nostdlib", "-pipe",
                   "-s", "-ffp-contract=off", "-fno-exceptions", "-fno-gnu-unique",
                   "-Wl,-Bsymbolic", source, "-lm", "-lgcc", "-o", library});
  std::filesystem::remove(source);
  return built;
}

// Each thread of a workgroup is a fiber that yields at a barrier. The driver runs one at a time.
// The compiler's own jumps switch between them, since `swapcontext` makes a system call.
// Without `noipa`, callers would count on registers that another fiber overwrites.
using Jump = std::array<void*, 5>;

struct Fiber {
  Jump start{};
  Jump paused{};
};

struct Fibers {
  std::array<Fiber, kMostThreads> all;
  std::array<std::array<char, kStackBytes>, kMostThreads> stacks;
  unsigned made = 0;
  Jump scheduler{};
  Fiber* current = nullptr;
  bool at_barrier = false;
  void (*run_thread)(void**) = nullptr;
  void** arguments = nullptr;
} fibers;

[[gnu::noipa, noreturn]] void jump_to(Jump& place) { __builtin_longjmp(place.data(), 1); }

[[gnu::noipa]] void switch_to(Jump& place, Jump& from) {
  if (__builtin_setjmp(from.data()) == 0) jump_to(place);
}

void barrier() {
  fibers.at_barrier = true;
  switch_to(fibers.scheduler, fibers.current->paused);
}

// It never returns, so each workgroup can start it again from here.
void fiber_main() {
  if (__builtin_setjmp(fibers.current->start.data()) != 0) fibers.run_thread(fibers.arguments);
  jump_to(fibers.scheduler);
}

[[gnu::noipa]] void make_fiber() {
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack = {.ss_sp = fibers.stacks[fibers.made].data(), .ss_size = kStackBytes};
  makecontext(&context, fiber_main, 0);
  fibers.current = &fibers.all[fibers.made++];
  if (__builtin_setjmp(fibers.scheduler.data()) == 0) setcontext(&context);
}

bool run_workgroup(unsigned threads, unsigned& thread_index) {
  while (fibers.made < threads) make_fiber();
  // Alternating the order exposes code that relies on one in place of a barrier.
  for (unsigned round = 0;; ++round) {
    unsigned waiting = 0;
    for (unsigned turn = 0; turn < threads; ++turn) {
      thread_index = round % 2 == 1 ? turn : threads - 1 - turn;
      fibers.current = &fibers.all[thread_index];
      fibers.at_barrier = false;
      switch_to(round == 0 ? fibers.current->start : fibers.current->paused, fibers.scheduler);
      waiting += fibers.at_barrier ? 1 : 0;
    }
    if (waiting != threads) return waiting == 0;
  }
}

}  // namespace

HostKernel::HostKernel(const std::string& source) {
  std::ostringstream text;
  text << std::ifstream(INTRINSICS).rdbuf() << source << kEntryPoints;
  const std::filesystem::path built = cached(
      __VERSION__ + text.str(), [&](const std::string& path) { return compile(text.str(), path); });
  if (built.empty()) throw std::runtime_error("the kernel does not compile for the host");
  library_ = dlopen(built.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library_ == nullptr) throw std::runtime_error(dlerror());
}

HostKernel::~HostKernel() { dlclose(library_); }

template <typename T>
T* HostKernel::symbol(const char* name) const {
  return reinterpret_cast<T*>(dlsym(library_, name));
}

std::vector<std::size_t> HostKernel::argument_sizes() const {
  std::array<std::size_t, 512> sizes{};
  symbol<void(std::size_t*)>("argument_sizes")(sizes.data());
  return {sizes.begin(), std::ranges::find(sizes, 0)};
}

bool HostKernel::run(Grid grid, void** arguments) const {
  *symbol<void (*)()>("__syncthreads") = barrier;
  *symbol<unsigned>("gridDim") = grid.workgroups;
  fibers.run_thread = symbol<void(void**)>("run_thread");
  fibers.arguments = arguments;
  auto* const memory = symbol<unsigned char>("workgroup_memory");
  for (unsigned workgroup = grid.workgroups; workgroup-- > 0;) {
    *symbol<unsigned>("blockIdx") = workgroup;
    std::fill_n(memory, kWorkgroupBytes, kUndefined);
    if (!run_workgroup(grid.threads, *symbol<unsigned>("threadIdx"))) return false;
    // Every byte equals the next, and the last is as it was set.
    const unsigned char* const spare = memory + grid.shared_bytes;
    if (memory[kWorkgroupBytes - 1] != kUndefined ||
        std::memcmp(spare, spare + 1, kWorkgroupBytes - grid.shared_bytes - 1) != 0)
      return false;
  }
  return true;
}

}  // namespace emulator
