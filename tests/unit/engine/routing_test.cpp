// Warm-ups and fallback, on the emulated device. Stored profiles steer the router.
#include <map>
#include <set>

#include "engine/statement_queue.h"
#include "exec/dispatch/stored_profile.h"
#include "failing_device.h"
#include "support.h"
#include "support/devices.h"

namespace sluice::engine {
namespace {

using Fault = gpu::FailingGpu::Fault;

constexpr double kFree = 1e-8;
constexpr route::CpuRates kSlowCpu{
    .wake_us = 1e7, .memory_ns = 1e4, .filter_ns = 1e7, .update_ns = 1e7};
// The emulator is slow, so the profile must not be modest, or its observed times would win.
constexpr route::GpuRates kInstant{.compile_ms = kFree, .upload_ns = kFree};
constexpr route::GpuRates kSlowToWarm{.compile_ms = 9e8};

constexpr const char* kGroups =
    "select k, sum(id), max(x) from t where wide % 3 = 1 group by k order by k";
constexpr const char* kTop =
    "select id from t where k = 3 and id < 60000 order by x desc, id limit 3";
constexpr const char* kCount = "select count(*) from t where id between 5 and 99990";

class Routing : public testing::Test {
 protected:
  void SetUp() override {
    if (!use_emulator()) GTEST_SKIP() << "the emulated driver needs NVRTC";
    setenv("SLUICE_PROFILE", profile_.c_str(), 1);
    gpu().repair();
  }
  void TearDown() override {
    db.reset();
    std::filesystem::remove(profile_);
  }

  static gpu::FailingGpu& gpu() {
    static auto* const kGpu = new gpu::FailingGpu;
    return *kGpu;
  }

  void connect(const route::GpuRates& rates, Options options = {}) {
    db.reset();
    notices.clear();
    exec::store_profile(
        {kSlowCpu, {{Backend::Cuda, gpu().find(Backend::Cuda).front().name, rates}}});
    options.threads = 2;
    options.on_notice = [this](std::string_view notice) { notices.emplace_back(notice); };
    exec::Host host = exec::native_host([](Backend backend) { return gpu().find(backend); });
    host.starts_threads = starts_threads;
    db.emplace(options, std::move(host));
    if (table_) return db->database->tables.store("t", table_);
    run(over_files("create table t as select id, k, x, wide from @"));
    table_ = db->database->tables.catalog().find("t");
  }

  Result run(const std::string& text) {
    const sql::Script script(text, {});
    return run_to_end(run_statement(script, 0, *db));
  }

  std::string answer_on_cpu(const char* sql) {
    connect({}, {.backend = Backend::Cpu});
    return rows_of(run(sql));
  }

  // A warm-up is earned by a few milliseconds on the CPU, and the next by more.
  Result run_until_on_gpu(const char* sql) {
    for (int runs = 0; runs < 10'000; ++runs) {
      Result result = run(sql);
      if (result.backend() == "cuda") return result;
      db->database->router.warm_ups().wait_until_idle();
    }
    throw std::runtime_error("the query never reached the GPU");
  }

  void run_until_plan_is_on_gpu(const std::string& sql) {
    for (int runs = 0; runs < 10'000; ++runs) {
      if (rows_of(run("explain analyze " + sql)).find("sorted on the device") != std::string::npos)
        return;
      db->database->router.warm_ups().wait_until_idle();
    }
    throw std::runtime_error("the plan never reached the GPU");
  }

  // Each statement's rows, and how many queries were in the first one's scan.
  std::pair<std::string, unsigned> run_together(const std::string& text) {
    StatementQueue queue(*db);
    queue.add(0, {text, {}});
    std::vector<Result> results;
    while (!queue.empty()) {
      const std::optional<StatementQueue::Outcome> outcome = queue.resume();
      if (!outcome) queue.wait();
      if (outcome && outcome->error) std::rethrow_exception(outcome->error);
      if (outcome) results.push_back(outcome->result.value());
    }
    std::string rows;
    for (const Result& result : results) rows += rows_of(result);
    return {rows, results.front().backend() == "cuda" ? results.front().queries_in_scan() : 0};
  }

  // A shared kernel is earned by a few runs apart, and then compiles behind them.
  void run_until_shared(const std::string& pair) {
    for (int runs = 0; run_together(pair).second != 2; ++runs) {
      if (runs == 2000) throw std::runtime_error("the queries never shared a scan");
    }
  }

  // A new table, without the signatures of earlier searches, made without a call to the device.
  TablePtr table_of(const char* name, const char* create) {
    Connection::State plain({.backend = Backend::Cpu, .threads = 1},
                            exec::native_host(gpu::find_adapters));
    plain.database->tables.store("t", table_);
    const sql::Script script(create, {});
    run_to_end(run_statement(script, 0, plain));
    return plain.database->tables.catalog().find(name);
  }

  std::optional<Connection::State> db;
  std::vector<std::string> notices;
  bool starts_threads = true;

 private:
  TablePtr table_;
  std::filesystem::path profile_ =
      std::filesystem::temp_directory_path() / fmt::format("sluice-profile-{}.json", getpid());
};

TEST_F(Routing, WarmsUpInStepsThatTheHostTakes) {
  const std::string expected = answer_on_cpu(kGroups);
  starts_threads = false;
  connect(kSlowToWarm);
  exec::WarmUps& warm_ups = db->database->router.warm_ups();
  for (int runs = 0; !warm_ups.step_once(); ++runs) {
    ASSERT_LT(runs, 10'000);
    ASSERT_EQ(run(kGroups).backend(), "cpu");
  }
  // A query may come between any two steps.
  while (warm_ups.step_once()) ASSERT_EQ(rows_of(run("select count(*) from t")), "120000 ");
  const Result result = run(kGroups);
  EXPECT_EQ(result.backend(), "cuda");
  EXPECT_EQ(rows_of(result), expected);
}

TEST_F(Routing, LetsNoQueryStartWhileAnotherIsOnTheDevice) {
  const std::array sql = {"select count(*) filter (id::hugeint * wide * wide > k) from t",
                          "select id from t where id < 9000 and k = 3", kGroups};
  const std::map<u64, std::string> expected = {{1, answer_on_cpu(sql[1])},
                                               {2, answer_on_cpu(sql[2])}};
  connect(kInstant);
  run_until_on_gpu(sql[1]);
  run_until_on_gpu(sql[2]);
  StatementQueue queue(*db);
  for (u64 ticket = 0; ticket < sql.size(); ++ticket) queue.add(ticket, {sql[ticket], {}});
  // The first now waits for a shared scan, the second for the first, and the third for the device.
  ASSERT_FALSE(queue.resume());
  queue.cancel(0);
  std::map<u64, std::string> seen;
  for (; !queue.empty(); queue.wait()) {
    const std::optional<StatementQueue::Outcome> outcome = queue.resume();
    if (!outcome) continue;
    EXPECT_EQ(outcome->result.value().backend(), "cuda");
    seen[outcome->ticket] = rows_of(*outcome->result);
  }
  EXPECT_EQ(seen, expected);
}

TEST_F(Routing, AnswersOnTheCpuWhicheverDeviceCallFails) {
  std::set<std::string> failed;
  for (const char* sql : {kGroups, kTop}) {
    const std::string expected = answer_on_cpu(sql);
    for (const Fault fault : {Fault::Lost, Fault::OutOfMemory, Fault::DropsALaunch}) {
      for (int call = 0;; ++call) {
        connect(kInstant);
        gpu().fail_from(call, fault);
        const Result result = run(sql);
        const std::string failure = gpu().first_failure();
        SCOPED_TRACE(fmt::format("{}: call {}, {}", sql, call, failure));
        ASSERT_EQ(rows_of(result), expected);
        db.reset();
        gpu().repair();
        if (failure.empty()) {
          EXPECT_EQ(result.backend(), "cuda");
          break;
        }
        failed.insert(failure);
        // A device that is full may stream instead.
        if (fault == Fault::OutOfMemory && result.backend() == "cuda") continue;
        EXPECT_EQ(result.backend(), "cpu");
        ASSERT_EQ(notices.size(), 1);
        EXPECT_PRED_FORMAT2(testing::IsSubstring,
                            failure == "open" ? "cannot be used" : "runs again on the CPU",
                            notices[0]);
      }
    }
  }
  EXPECT_EQ(failed, (std::set<std::string>{"allocate", "clear", "compile", "copy", "launch", "load",
                                           "open", "receive", "send", "write"}));
}

TEST_F(Routing, RunsAPlanAgainOnTheCpuWhicheverDeviceCallFails) {
  const std::string sql =
      "select sum(place * id), count(*) from (select a.id, rank() over (order by b.x) as place "
      "from big a join big b on a.id = b.k where a.id < 5 and b.id < 200 and b.part = 0)";
  connect({}, {.backend = Backend::Cpu});
  const TablePtr big = table_of(
      "big", "create table big as select id, k, x, part from t, range(3) r(part) order by id");
  db->database->tables.store("big", big);
  const std::string expected = rows_of(run(sql));
  // After one skipped launch, the next may use a stray address. The emulator cannot report that.
  for (const Fault fault : {Fault::Lost, Fault::OutOfMemory, Fault::DropsLaunches}) {
    for (int call = 0;; ++call) {
      connect(kInstant);
      db->database->tables.store("big", big);
      run_until_plan_is_on_gpu(sql);
      gpu().fail_from(call, fault);
      ASSERT_EQ(rows_of(run(sql)), expected) << call;
      const bool has_failed = !gpu().first_failure().empty();
      db.reset();
      gpu().repair();
      if (has_failed) continue;
      if (fault != Fault::OutOfMemory) {
        EXPECT_GT(call, 10);
      }
      break;
    }
  }
}

TEST_F(Routing, TriesAPlansScansOnTheGpuUnlessItsGroupsAreTooMany) {
  const char* const few = "select k, arg_max(id, x) from big group by k order by k";
  const char* const many = "select id, arg_max(k, x) from big group by id order by id limit 3";
  connect(kInstant);
  run("create table big as select id, k, x from t, range(3)");
  const std::string expected = rows_of(run(few));
  EXPECT_EQ(rows_of(run_until_on_gpu(few)), expected);
  for (int runs = 0; runs < 6; ++runs) {
    EXPECT_EQ(run(many).backend(), "cpu");
    db->database->router.warm_ups().wait_until_idle();
  }
}

constexpr const char* kTexts =
    "create table texts as select wide || ' and padding for signatures' as s from t where id < "
    "6000";
constexpr const char* kSearch =
    "select count(*), min(s) from texts where s like '%1522756%' or s like '%32239684%'";

TEST_F(Routing, SearchesOnTheCpuWhicheverDeviceCallFails) {
  connect({}, {.backend = Backend::Cpu});
  run(kTexts);
  const std::string expected = rows_of(run(kSearch));
  int call = 0;
  for (bool has_failed = true; has_failed; ++call) {
    // This policy stays with the device however slow it proves.
    connect(kInstant, {.policy = Policy::Threshold});
    db->database->tables.store("texts", table_of("texts", kTexts));
    gpu().fail_from(call);
    ASSERT_EQ(rows_of(run(kSearch)), expected) << call;
    has_failed = !gpu().first_failure().empty();
    db.reset();
    gpu().repair();
  }
  EXPECT_GT(call, 30);
}

TEST_F(Routing, SearchesOnTheCpuWhicheverLaunchIsDropped) {
  connect({}, {.backend = Backend::Cpu});
  run(kTexts);
  const std::string expected = rows_of(run(kSearch));
  int launch = 0;
  for (bool was_dropped = true; was_dropped; ++launch) {
    connect(kInstant, {.policy = Policy::Threshold});
    db->database->tables.store("texts", table_of("texts", kTexts));
    gpu().fail_from(launch, Fault::DropsALaunch);
    ASSERT_EQ(rows_of(run(kSearch)), expected) << launch;
    was_dropped = !gpu().first_failure().empty();
    EXPECT_EQ(notices.size(), was_dropped ? 1 : 0) << launch;
    db.reset();
    gpu().repair();
  }
  EXPECT_GT(launch, 4);
}

TEST_F(Routing, KeepsADeviceThatIsOnlyFull) {
  connect(kInstant, {.policy = Policy::Threshold});
  gpu().fail_from(0, Fault::OutOfMemory);
  for (int runs = 0; notices.size() < 5; ++runs) {
    ASSERT_LT(runs, 1000);
    ASSERT_EQ(run(kGroups).backend(), "cpu");
    db->database->router.warm_ups().wait_until_idle();
  }
  gpu().repair();
  run_until_on_gpu(kGroups);
}

TEST_F(Routing, WarmsUpBothPhasesOfASearchBehindOthers) {
  connect({.upload_ns = 1e6}, {.policy = Policy::Threshold});
  run(kTexts);
  const std::string expected = rows_of(run(kSearch));
  for (int turn = 0;; ++turn) {
    ASSERT_LT(turn, 10'000);
    ASSERT_EQ(rows_of(run(kSearch)), expected);
    if (turn % 3 == 0) db->database->router.warm_ups().wait_until_idle();
    const Result plan = run(std::string("explain analyze ") + kSearch);
    const exec::SearchReport& search = Result::Data::of(plan).report.searches.at(0);
    if (search.phase1.value().backend == "cuda" && search.phase2.backend == "cuda") break;
  }
}

TEST_F(Routing, SaysInExplainThatTheDeviceFailed) {
  connect(kInstant);
  gpu().fail_from(3);
  std::ostringstream out;
  run(std::string("explain analyze ") + kCount).write(Format::Table, out);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "because cuda failed", out.str());
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "the device was lost in", out.str());
}

TEST_F(Routing, NeverHidesTheFailureOfAForcedDevice) {
  connect(kInstant, {.backend = Backend::Cuda});
  gpu().fail_from(3);
  EXPECT_THROW(run(kCount), Error);
  gpu().repair();
  EXPECT_EQ(run(kCount).backend(), "cuda");
}

TEST_F(Routing, RunsAColdQueryOnTheCpuWithoutTouchingTheDevice) {
  connect(kSlowToWarm);
  const sql::Script script(kCount, {});
  Driver<Result> driver(run_statement(script, 0, *db));
  while (!driver.done()) {
    EXPECT_EQ(db->database->router.devices().opened(), nullptr);
    driver.step();
  }
  EXPECT_EQ(driver.take().backend(), "cpu");
}

TEST_F(Routing, WarmsUpEveryKernelAndColumnBehindColdQueries) {
  for (const char* sql : {kGroups, kTop}) {
    const std::string expected = answer_on_cpu(sql);
    // The CPU may really be faster at so small a query, which this policy does not notice.
    connect({.upload_ns = 1e6}, {.policy = Policy::Threshold});
    EXPECT_EQ(rows_of(run_until_on_gpu(sql)), expected);
    gpu::Gpu& device = db->database->router.devices().opened()->gpu;
    EXPECT_EQ(device.kernels_compiled(), sql == kTop ? 4 : 1);
  }
}

TEST_F(Routing, RecoversFromAFailureAtAnyCallOfAWarmUp) {
  const std::string expected = answer_on_cpu(kGroups);
  int call = 1;
  for (;; ++call) {
    connect(kSlowToWarm);
    gpu().fail_from(call);
    while (gpu().first_failure().empty() && run(kGroups).backend() == "cpu")
      db->database->router.warm_ups().wait_until_idle();
    // A query met the failure or nothing did, so the warm-up's calls are over.
    if (gpu().first_failure().empty() || !notices.empty()) break;
    gpu().repair();
    EXPECT_EQ(rows_of(run_until_on_gpu(kGroups)), expected) << call;
  }
  EXPECT_GT(call, 8);
}

TEST_F(Routing, AnswersWhileWarmUpsAreInterruptedAndTablesDropped) {
  const std::array queries = {kGroups, kTop, kCount};
  std::vector<std::string> expected;
  for (const char* sql : queries) expected.push_back(answer_on_cpu(sql));
  // This policy stays with the device however slow it proves.
  connect({.upload_ns = 1e6}, {.policy = Policy::Threshold});
  run_until_on_gpu(kTop);
  for (size_t turn = 0; turn < 60; ++turn) {
    ASSERT_EQ(rows_of(run(queries[turn % 3])), expected[turn % 3]) << turn;
    if (turn % 20 == 19)
      run("create or replace table t as select id + 0 as id, k + 0 as k, x, wide from t");
  }
}

constexpr const char* kPair =
    "select k, count(*) from t where x = 1 group by k order by k; select max(k) from t where x = 2";

TEST_F(Routing, AnswersWhicheverCallOfASharedScanFails) {
  connect({}, {.backend = Backend::Cpu});
  const std::string expected = run_together(kPair).first;
  int call = 0;
  for (bool has_failed = true; has_failed; ++call) {
    connect(kInstant, {.policy = Policy::Threshold});
    run_until_shared(kPair);
    gpu().fail_from(call);
    EXPECT_EQ(run_together(kPair).first, expected) << call;
    has_failed = !gpu().first_failure().empty();
    EXPECT_EQ(notices.empty(), !has_failed) << call;
    db.reset();
    gpu().repair();
  }
  EXPECT_GT(call, 3);
}

TEST_F(Routing, NeverHidesTheFailureOfAForcedDeviceInASharedScan) {
  connect(kInstant, {.backend = Backend::Cuda});
  run_until_shared(kPair);
  gpu().fail_from(1);
  EXPECT_THROW(run_together(kPair), Error);
}

TEST_F(Routing, CancelsAQueryOfASharedScanAtAnyStep) {
  connect(kInstant, {.backend = Backend::Cuda});
  const std::string both = fmt::format("{0}; {0}", kCount);
  run_until_shared(both);
  for (int steps = 0; steps < 6; ++steps) {
    StatementQueue queue(*db);
    for (u64 ticket = 0; ticket < 2; ++ticket) queue.add(ticket, {kCount, {}});
    std::map<u64, std::string> seen;
    for (int step = 0; !queue.empty(); ++step) {
      if (step == steps) queue.cancel(0);
      if (const auto outcome = queue.resume())
        seen[outcome->ticket] = rows_of(outcome->result.value());
    }
    EXPECT_EQ(seen.at(1), "99986 ") << steps;
  }
}

TEST_F(Routing, RoutesEachPipelineOnItsOwn) {
  connect(kInstant);
  std::ostringstream out;
  run("explain analyze select count(*) filter (a * b * b > a) from "
      "(select sum(id) a, max(wide) b from t group by id)")
      .write(Format::Table, out);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "It runs on cuda", out.str());
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "precision guard vetoes the GPU", out.str());
}

}  // namespace
}  // namespace sluice::engine
