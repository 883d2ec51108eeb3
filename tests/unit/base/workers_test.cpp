#include "base/workers.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace sluice {
namespace {

// Ready at the third poll, or failing there.
class Countdown final : public Pending {
 public:
  explicit Countdown(bool fails) : fails_(fails) {}
  bool poll() override {
    if (++polls_ < 3) return false;
    if (fails_) fail(ErrorKind::Backend, "lost");
    return true;
  }
  void wait() override {}

 private:
  bool fails_;
  int polls_ = 0;
};

// Every frame holds a copy of `token`.
Task<int> nest(int levels, bool fails, std::shared_ptr<int> token) {
  if (levels != 0) co_return 1 + co_await nest(levels - 1, fails, std::shared_ptr(token));
  Countdown countdown(fails);
  co_await Until{countdown};
  co_return *std::exchange(token, {});
}

std::string error_of(Workers& workers, size_t count, const Workers::Body& body) {
  try {
    workers.for_each(count, body);
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

TEST(Task, ReturnsToItsHostUntilTheWorkIsDone) {
  Driver driver(nest(1000, false, std::make_shared<int>(7)));
  EXPECT_FALSE(driver.resume());
  EXPECT_FALSE(driver.resume());
  ASSERT_TRUE(driver.resume());
  EXPECT_EQ(driver.take(), 1007);
}

TEST(Task, PassesAFailedPollUpToTheHost) {
  EXPECT_THROW(run_to_end(nest(5, true, nullptr)), Error);
}

TEST(Task, UnwindsEveryFrameWithItsDriver) {
  const auto token = std::make_shared<int>();
  {
    Driver driver(nest(5, false, token));
    EXPECT_FALSE(driver.resume());
    EXPECT_GT(token.use_count(), 6);
  }
  EXPECT_EQ(token.use_count(), 1);
}

class Pool : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Threads, Pool, testing::Values(1, 2, 7));

TEST_P(Pool, CallsEachIndexOnce) {
  Workers workers(GetParam());
  for (const size_t count : {0, 1, 2, 5000}) {
    std::vector<int> calls(count);
    std::vector<size_t> by_thread(workers.size());
    workers.for_each(count, [&](size_t index, unsigned thread) {
      ++calls[index];
      ++by_thread.at(thread);
    });
    EXPECT_EQ(calls, std::vector<int>(count, 1));
  }
}

TEST_P(Pool, ThrowsTheErrorOfTheLowestIndex) {
  Workers workers(GetParam());
  const Workers::Body body = [](size_t index, unsigned) {
    if (index == 20) std::this_thread::yield();
    if (index >= 20) fail(ErrorKind::Data, "{}", index);
  };
  for (int round = 0; round < 50; ++round) ASSERT_EQ(error_of(workers, 100, body), "20");
}

TEST_P(Pool, KeepsAnInnerLoopOnItsThread) {
  Workers workers(GetParam());
  std::atomic<int> at_home = 0;
  workers.for_each(20, [&](size_t, unsigned) {
    const auto home = std::this_thread::get_id();
    workers.for_each(10, [&](size_t, unsigned) { at_home += std::this_thread::get_id() == home; });
  });
  EXPECT_EQ(at_home, 200);
}

TEST_P(Pool, StopsWhenCancelledAndServesAgain) {
  Workers workers(GetParam());
  std::atomic<unsigned> calls = 0;
  const Workers::Body cancel = [&](size_t, unsigned) {
    workers.set_cancelled(true);
    ++calls;
  };
  EXPECT_EQ(error_of(workers, 1000, cancel), "the statement was cancelled");
  EXPECT_LE(calls, workers.size());
  workers.set_cancelled(false);
  EXPECT_EQ(error_of(workers, 1000, [](size_t, unsigned) {}), "none");
}

// The loop is endless, so the test ends only if it yields and can be abandoned.
TEST_P(Pool, YieldsToItsHostAndCanBeAbandoned) {
  Workers workers(GetParam());
  std::atomic<u64> calls = 0;
  {
    Driver driver(workers.run(SIZE_MAX / 2, [&](size_t, unsigned) { ++calls; }));
    EXPECT_FALSE(driver.resume());
    EXPECT_GT(calls, 0);
  }
  calls = 0;
  workers.for_each(100, [&](size_t, unsigned) { ++calls; });
  EXPECT_EQ(calls, 100);
}

}  // namespace
}  // namespace sluice
