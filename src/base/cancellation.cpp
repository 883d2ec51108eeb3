#include "base/cancellation.h"

#include <utility>

#include "base/error.h"

namespace sluice {
namespace {

const std::atomic<bool> kNeverCancelled = false;
thread_local const std::atomic<bool>* thread_flag = &kNeverCancelled;

}  // namespace

void fail_as_cancelled() { fail(ErrorKind::Cancelled, "the statement was cancelled"); }

Cancellation::Scope::Scope(const std::atomic<bool>& flag)
    : outer_(std::exchange(thread_flag, &flag)) {}
Cancellation::Scope::~Scope() { thread_flag = outer_; }

Cancellation::Cancellation() : flag_(thread_flag) {}

}  // namespace sluice
