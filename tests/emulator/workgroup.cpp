#include "workgroup.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "cache.h"

namespace emulator {
namespace {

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
      run_program({HOST_COMPILER, "-std=c++20", "-w", "-shared", "-fPIC", "-nostdlib", "-pipe", "-s",
                   "-ffp-contract=off", "-fno-exceptions", "-fno-gnu-unique", "-Wl,-Bsymbolic",
                   source, "-lm", "-lgcc", "-o", library});
  std::filesystem::remove(source);
  return built;
}

// Each thread of a workgroup is a fiber that yields at a barrier. The driver runs one at a time.
struct Fibers {
  ucontext_t scheduler{};
  ucontext_t* current = nullptr;
  bool at_barrier = false;
  void (*run_thread)(void**) = nullptr;
  void** arguments = nullptr;
} fibers;

void barrier() {
  fibers.at_barrier = true;
  swapcontext(fibers.current, &fibers.scheduler);
}

void thread_main() { fibers.run_thread(fibers.arguments); }

bool run_workgroup(std::vector<ucontext_t>& threads, char* stacks, unsigned& thread_index) {
  for (ucontext_t& thread : threads) {
    getcontext(&thread);
    thread.uc_stack = {.ss_sp = stacks, .ss_size = kStackBytes};
    thread.uc_link = &fibers.scheduler;
    makecontext(&thread, thread_main, 0);
    stacks += kStackBytes;
  }
  // Alternating the order exposes code that relies on one in place of a barrier.
  for (bool forwards = false;; forwards = !forwards) {
    std::size_t waiting = 0;
    for (std::size_t turn = 0; turn < threads.size(); ++turn) {
      thread_index = static_cast<unsigned>(forwards ? turn : threads.size() - 1 - turn);
      fibers.current = &threads[thread_index];
      fibers.at_barrier = false;
      swapcontext(&fibers.scheduler, fibers.current);
      waiting += fibers.at_barrier ? 1 : 0;
    }
    if (waiting != threads.size()) return waiting == 0;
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
  std::vector<ucontext_t> threads(grid.threads);
  static std::array<char, 1024 * kStackBytes> stacks;
  for (unsigned workgroup = grid.workgroups; workgroup-- > 0;) {
    *symbol<unsigned>("blockIdx") = workgroup;
    std::fill_n(memory, kWorkgroupBytes, kUndefined);
    if (!run_workgroup(threads, stacks.data(), *symbol<unsigned>("threadIdx"))) return false;
    const auto untouched = [](unsigned char byte) { return byte == kUndefined; };
    if (!std::all_of(memory + grid.shared_bytes, memory + kWorkgroupBytes, untouched)) return false;
  }
  return true;
}

}  // namespace emulator
