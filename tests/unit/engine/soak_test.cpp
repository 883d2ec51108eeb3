// Many threads query one table while their statements are cancelled and their devices fail.
#include <barrier>
#include <random>
#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "engine/statement_queue.h"
#include "exec/dispatch/stored_profile.h"
#include "failing_device.h"
#include "support.h"
#include "support/devices.h"

namespace sluice::engine {
namespace {

constexpr unsigned kThreads = 8;
constexpr int kRounds = 4;

// Only the constants differ within a shape, so few kernels are compiled.
constexpr std::array kShapes = {
    "select count(*) from t where id between 5 and {}",
    "select k, sum(id), max(x) from t where id < {} group by k order by k",
    "select id from t where k = 3 and id < {} order by x desc, id limit 3",
    "select s, count(*) from t where s like '%l%' and id < {} group by s order by s",
    "select sum(r) from (select rank() over (order by x) r from (values (1), ({})) v(x))",
};

struct Case {
  std::string sql;
  std::string answer;
};

struct Tally {
  std::atomic<u64> answered = 0;
  std::atomic<u64> on_device = 0;
  std::atomic<u64> cancelled = 0;
  std::atomic<u64> device_failures = 0;
};

Result run(const std::string& text, Connection::State& db) {
  const sql::Script script(text, {});
  return run_to_end(run_statement(script, 0, db));
}

// A few statements at once, of which one may be dropped or all interrupted at any step.
u64 run_some(std::span<const Case> cases, Connection::State& db, std::mt19937& random,
             Tally& tally) {
  StatementQueue queue(db);
  std::vector<const Case*> asked(1 + (random() % 3));
  for (u64 ticket = 0; ticket < asked.size(); ++ticket) {
    asked[ticket] = &cases[random() % cases.size()];
    queue.add(ticket, {asked[ticket]->sql, {}});
  }
  const auto cancel_at = random() % 20;
  const bool interrupts = random() % 2 == 0;
  u64 answered = 0;
  for (u64 step = 0; !queue.empty(); ++step, queue.wait()) {
    if (step == cancel_at) interrupts ? db.database->workers.set_cancelled(true) : queue.cancel(0);
    const std::optional<StatementQueue::Outcome> outcome = queue.resume();
    if (!outcome) continue;
    const Case& own = *asked[outcome->ticket];
    try {
      if (outcome->error) std::rethrow_exception(outcome->error);
      EXPECT_EQ(rows_of(outcome->result.value()), own.answer) << own.sql;
      ++answered;
      if (outcome->result->backend() == "cuda") ++tally.on_device;
    } catch (const Error& error) {
      EXPECT_TRUE(error.kind() == ErrorKind::Cancelled && interrupts) << error.what();
    }
  }
  db.database->workers.set_cancelled(false);
  tally.answered += answered;
  tally.cancelled += asked.size() - answered;
  return asked.size();
}

// A lost device stays lost to its connection, so each lasts a short while.
void query_until(u64 wanted, const TablePtr& table, std::span<const Case> cases,
                 gpu::FailingGpu& gpu, std::mt19937& random, Tally& tally) {
  using Fault = gpu::FailingGpu::Fault;
  for (u64 done = 0; done < wanted;) {
    gpu.fail_from(static_cast<int>(random() % 2000),
                  random() % 2 == 0 ? Fault::Lost : Fault::OutOfMemory);
    {
      Connection::State db({.threads = 2, .on_notice = [](std::string_view) {}},
                           exec::native_host([&](Backend backend) { return gpu.find(backend); }));
      db.database->tables.store("t", table);
      for (const u64 last = std::min(wanted, done + 400); done < last;)
        done += run_some(cases, db, random, tally);
    }
    if (!gpu.first_failure().empty()) ++tally.device_failures;
  }
}

// Zero under a sanitizer, which has its own allocator, and finds leaks itself.
size_t bytes_in_use() {
  recycler::release_all();
#ifdef __GLIBC__
  return mallinfo2().uordblks + mallinfo2().hblkhd;
#else
  return 0;
#endif
}

TEST(Soak, GivesNoWrongAnswerAndDoesNotGrow) {
  if (!use_emulator()) GTEST_SKIP() << "the emulated driver needs NVRTC";
  // NVRTC keeps megabytes from its first compilation, which a cache could put off to any round.
  setenv("SLUICE_EMULATOR_UNCACHED", "1", 1);
  const char* const asked = std::getenv("SLUICE_SOAK_QUERIES");
  const u64 queries = asked != nullptr ? std::stoull(asked) : 6400;

  Connection::State plain({.backend = Backend::Cpu, .threads = 1}, exec::native_host());
  run(over_files("create table t as select id, k, x, s from @ where id < 6000"), plain);
  const TablePtr table = plain.database->tables.catalog().find("t");
  std::vector<Case> cases;
  for (const char* const shape : kShapes) {
    for (const int bound : {1000, 3333, 5990}) {
      const std::string sql = fmt::format(fmt::runtime(shape), bound);
      cases.push_back({sql, rows_of(run(sql, plain))});
    }
  }

  // The profile makes the device look far faster than the CPU.
  std::array<gpu::FailingGpu, kThreads> gpus;
  const std::filesystem::path profile =
      std::filesystem::temp_directory_path() / fmt::format("sluice-soak-{}.json", getpid());
  setenv("SLUICE_PROFILE", profile.c_str(), 1);
  exec::store_profile({{.wake_us = 1e7, .memory_ns = 1e4, .filter_ns = 1e7, .update_ns = 1e7},
                       {{Backend::Cuda,
                         gpus[0].find(Backend::Cuda).front().name,
                         {.compile_ms = 1e-8, .upload_ns = 1e-8}}}});

  Tally tally;
  std::vector<size_t> in_use;
  in_use.reserve(kRounds);
  std::barrier rest(kThreads, [&]() noexcept { in_use.push_back(bytes_in_use()); });
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (unsigned thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      std::mt19937 random(thread);
      for (int round = 0; round < kRounds; ++round) {
        query_until(queries / kThreads / kRounds, table, cases, gpus[thread], random, tally);
        rest.arrive_and_wait();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::filesystem::remove(profile);
  unsetenv("SLUICE_EMULATOR_UNCACHED");

  fmt::print("{} answered, {} on the device; {} cancelled; {} device failures; {} then {} bytes\n",
             tally.answered.load(), tally.on_device.load(), tally.cancelled.load(),
             tally.device_failures.load(), in_use[1], in_use.back());
  EXPECT_GT(tally.on_device, queries / 20);
  EXPECT_GT(tally.cancelled, 0);
  EXPECT_GT(tally.device_failures, 0);
  // A leak grows in every round. A kernel that a busy machine compiles late adds to just one.
  constexpr size_t kSlack = size_t{1} << 18;
  EXPECT_TRUE(in_use[2] <= in_use[1] + kSlack || in_use[3] <= in_use[2] + kSlack);
}

}  // namespace
}  // namespace sluice::engine
