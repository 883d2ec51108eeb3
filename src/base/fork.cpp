#include "base/fork.h"

#include <map>
#include <mutex>

#include "base/os/process.h"

namespace sluice {
namespace {

struct Handlers {
  std::mutex mutex;
  std::map<const void*, std::function<void()>> by_owner;
};

// Never destroyed, because a static connection may outlive it.
Handlers& handlers() {
  static auto* const kHandlers = [] {
    os::around_forks([] { handlers().mutex.lock(); }, [] { handlers().mutex.unlock(); },
                     [] {
                       for (const auto& [owner, in_child] : handlers().by_owner) in_child();
                       handlers().mutex.unlock();
                     });
    return new Handlers;
  }();
  return *kHandlers;
}

}  // namespace

void after_fork(const void* owner, std::function<void()> in_child) {
  const std::scoped_lock lock(handlers().mutex);
  handlers().by_owner[owner] = std::move(in_child);
}

void forget_forks(const void* owner) {
  const std::scoped_lock lock(handlers().mutex);
  handlers().by_owner.erase(owner);
}

}  // namespace sluice
