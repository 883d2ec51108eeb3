#include "io/remote/http.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <random>

#include "base/cancellation.h"
#include "base/fork.h"
#include "io/context.h"
#include "io/remote/reply_text.h"
#include "io/remote/transfer.h"

namespace sluice::io::remote {
namespace {

constexpr size_t kMostAtOnce = 64;

long http_setting(const char* variable, long usual, long least) {
  constexpr u64 kMost = 1'000'000;
  const char* const text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return usual;
  const std::optional<u64> number = whole_number(text);
  if (!number || *number > kMost || static_cast<long>(*number) < least)
    fail(ErrorKind::Unsupported, "{} must be a whole number from {} to {}", variable, least, kMost);
  return static_cast<long>(*number);
}

// A `Multi` keeps its connections open, so it is kept for later requests.
class MultiPool {
 public:
  // A child must not speak on its parent's connections.
  MultiPool() {
    after_fork(this, [this] { abandon(mutex_, idle_); });
  }

  [[nodiscard]] std::shared_ptr<curl::Multi> borrow() {
    return {take(), [this](curl::Multi* multi) {
              const std::scoped_lock lock(mutex_);
              idle_.push_back(multi);
            }};
  }

 private:
  curl::Multi* take() {
    const std::scoped_lock lock(mutex_);
    if (!idle_.empty()) {
      curl::Multi* const multi = idle_.back();
      idle_.pop_back();
      return multi;
    }
    curl::Multi* const multi = curl::library().multi_init();
    if (multi == nullptr) throw std::bad_alloc();
    curl::library().multi_setopt(multi, curl::kMostConnectionsOption, long{kMostAtOnce});
    return multi;
  }

  std::mutex mutex_;
  std::vector<curl::Multi*> idle_;
};

std::shared_ptr<curl::Multi> borrow_multi() {
  static auto* const kPool = new MultiPool;
  return kPool->borrow();
}

bool may_pass(curl::Code code, int status) {
  using enum curl::Code;
  if (code == Ok) return status == 408 || status == 429 || (status >= 500 && status != 501);
  return std::ranges::count(std::array{CannotConnect, Http2, PartialFile, TimedOut, TlsHandshake,
                                       GotNothing, Send, Receive, Http2Stream},
                            code) != 0;
}

class RequestLoop {
 public:
  explicit RequestLoop(std::span<const Request> requests) {
    for (const Request& request : requests)
      waiting_.emplace(Clock::time_point(), Attempt{&request});
  }

  void run() {
    constexpr int kMillisecondsBetweenChecks = 20;
    const curl::Library& library = curl::library();
    while (!waiting_.empty() || !running_.empty()) {
      Cancellation().check();
      start_those_due();
      int count = 0;
      if (library.multi_perform(multi_.get(), &count) != 0)
        fail(ErrorKind::File, "libcurl cannot go on with its transfers");
      const size_t before = running_.size();
      while (const curl::Message* const message = library.multi_info_read(multi_.get(), &count))
        end(message->easy, message->result);
      if (running_.size() == before)
        library.multi_poll(multi_.get(), nullptr, 0, kMillisecondsBetweenChecks, nullptr);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Attempt {
    const Request* request;
    long failures = 0;
  };
  struct Running {
    Attempt attempt;
    std::unique_ptr<Transfer> transfer;
  };

  void start_those_due() {
    while (running_.size() < kMostAtOnce && !waiting_.empty() &&
           waiting_.begin()->first <= Clock::now()) {
      const Attempt attempt = waiting_.extract(waiting_.begin()).mapped();
      running_.push_back(
          {attempt, std::make_unique<Transfer>(*attempt.request, multi_.get(), timeout_seconds_)});
    }
  }

  // The wait doubles, and is spread so that requests which failed together do not return together.
  void try_later(Attempt attempt) {
    const long most = 200L << std::min(attempt.failures++, 5L);
    const std::chrono::milliseconds wait(std::uniform_int_distribution(most / 2, most)(random_));
    waiting_.emplace(Clock::now() + wait, attempt);
  }

  void end(const curl::Easy* handle, curl::Code result) {
    const auto found = std::ranges::find(running_, handle,
                                         [](const Running& own) { return own.transfer->handle(); });
    const Running ended = std::move(*found);
    running_.erase(found);
    const Request& request = *ended.attempt.request;
    const auto conclude = [&] {
      const curl::Code code = ended.transfer->end(result);
      const Reply& reply = ended.transfer->reply();
      if (may_pass(code, reply.status) && ended.attempt.failures < retries_)
        return try_later(ended.attempt);
      if (code == curl::Code::UnsupportedProtocol && reply.status / 100 == 3)
        fail(ErrorKind::File, "it redirects to an address that is not https://");
      if (code != curl::Code::Ok)
        fail(
            ErrorKind::File, "the request failed{}: {}",
            ended.attempt.failures == 0 ? "" : fmt::format(" {} times", ended.attempt.failures + 1),
            curl::library().easy_strerror(code));
      request.finish(reply, ended.transfer->position());
    };
    request.target.name.empty() ? conclude() : within("file", request.target.name, conclude);
  }

  long timeout_seconds_ = http_setting("SLUICE_HTTP_TIMEOUT", 30, 1);
  long retries_ = http_setting("SLUICE_HTTP_RETRIES", 4, 0);
  std::minstd_rand random_{std::random_device()()};
  std::shared_ptr<curl::Multi> multi_ = borrow_multi();
  std::multimap<Clock::time_point, Attempt> waiting_;
  std::list<Running> running_;
};

}  // namespace

void perform(std::span<const Request> requests) {
  if (!requests.empty()) RequestLoop(requests).run();
}

void fail_with_status(const Target& target, const Reply& reply) {
  const bool is_s3 = !target.region.empty();
  std::string_view hint;
  if (is_s3 && reply.status / 100 == 3) hint = "; a redirect of S3 is not followed";
  if (is_s3 && reply.status == 403 && target.keys.id.empty())
    hint = "; the request was anonymous, as no AWS keys are set";
  if (!is_s3 && reply.status == 404 && target.name.find('*') != std::string::npos)
    hint = "; HTTP has no globs, so give a list of URLs";
  fail(ErrorKind::File, "the server answered with status {}{}{}", reply.status,
       is_s3 && !reply.s3_code.empty() ? fmt::format(" ({})", reply.s3_code) : "", hint);
}

std::string bare_etag(std::string_view etag) {
  std::string bare(etag.substr(etag.starts_with("W/") ? 2 : 0));
  std::erase(bare, '"');
  return bare;
}

}  // namespace sluice::io::remote
