#include "route/search.h"

#include <algorithm>
#include <cmath>

#include "cpu/cpu.h"
#include "gpu/jobs.h"
#include "route/effort.h"

namespace sluice::route {
namespace {

using Phase = physical::SearchProgram::Phase;
using text::Method;

// Less text is read in the time that phase 1 takes to start.
constexpr u64 kLeastSignedBytes = 64 << 10;

// Beside a direct scan for a pattern, which costs 1.
double relative_cost(double bytes_passed, const text::Query& query) {
  const double filtering = std::holds_alternative<text::Pattern>(query.test) ? 0.1 : 0.01;
  // Scattered documents cost more to fetch than neighbours do.
  return filtering + (1.2 * bytes_passed);
}

std::string_view strategy_of(const physical::SearchProgram& program) {
  if (program.phase != Phase::Verify)
    return text::kMethodNames[static_cast<size_t>(program.method)];
  constexpr std::array<std::string_view, 3> kByTest = {"pattern", "regex", "edit-distance"};
  return kByTest[program.query.test.index()];
}

double byte_ns(const physical::SearchProgram& program, const CpuRates& rates) {
  if (program.phase == Phase::Sign) return 3 * rates.update_ns;
  if (program.phase == Phase::Filter) return rates.miss_ns / 32;
  return std::holds_alternative<text::Pattern>(program.query.test) ? 2 * rates.filter_ns
                                                                   : rates.operator_ns / 2;
}

double bytes_out(const physical::SearchProgram& program) {
  const double rows = program.phase == Phase::Sign ? text::frequency_rows(*program.corpus) : 1;
  return rows * program.corpus->size() / 8;
}

}  // namespace

Prospect choose_method(std::vector<Prospect> prospects, const text::Corpus& corpus,
                       const text::Query& query, bool may_build) {
  std::erase_if(prospects, [](const Prospect& prospect) { return prospect.filter.keys.empty(); });
  if (corpus.bytes < kLeastSignedBytes) return {};
  // A test of a text's ends takes a few nanoseconds, and signing it a hundred times as long.
  const auto* const pattern = std::get_if<text::Pattern>(&query.test);
  may_build &= pattern == nullptr || pattern->pieces.size() > 2;
  Prospect best;
  double least = 1;
  for (Prospect& prospect : prospects) {
    // Long texts hold every letter, so frequencies are built only for what has no trigram.
    const bool is_promising = prospect.method == Method::Trigram || prospects.size() == 1;
    if (!prospect.passing && !(may_build && is_promising)) continue;
    constexpr double kHopedForShare = 0.1;
    const double cost =
        relative_cost(prospect.passing ? prospect.passing->bytes : kHopedForShare, query);
    if (cost >= least) continue;
    least = cost;
    best = std::move(prospect);
  }
  return best;
}

Estimated estimate(const physical::SearchProgram& program, Workers* /*workers*/) {
  return {{.density = program.phase == Phase::Verify ? program.passing.documents : 0}};
}

Workload workload_of(const physical::SearchProgram& program, const physical::Estimate& estimate) {
  const text::Corpus& corpus = *program.corpus;
  const double bytes = program.phase == Phase::Filter
                           ? 4.0 * text::kStripeWords * corpus.stripes() *
                                 static_cast<double>(program.filter.keys.size())
                           : static_cast<double>(corpus.bytes) * program.passing.bytes;
  Workload work{.kind = Workload::Kind::Search,
                .estimate = estimate,
                .rows = bytes / 4,
                .live_rows = corpus.size() * program.passing.documents,
                .filter = {.bytes = 4}};
  const auto magnitude = [](double size) { return static_cast<size_t>(std::ilogb(1 + size)); };
  for (const size_t part : {static_cast<size_t>(work.kind), static_cast<size_t>(program.phase),
                            program.query.test.index(), magnitude(corpus.size()),
                            magnitude(bytes) / 2, magnitude(work.live_rows) / 2})
    work.shape = (work.shape + part + 1) * 0x9e3779b97f4a7c15;
  return work;
}

CpuPlan plan_cpu(const physical::SearchProgram& program, const Workload& work, unsigned threads,
                 const CpuRates& rates) {
  const unsigned busy = cpu::busy_threads(program, threads);
  const double bytes = 4 * work.rows;
  const double document_ns =
      program.phase == Phase::Filter ? 2 * rates.update_ns : 2 * rates.miss_ns;
  const double shared = (bytes * byte_ns(program, rates)) + (work.live_rows * document_ns) +
                        (bytes_out(program) * rates.update_ns / 2);
  // An empty corpus keeps no thread busy.
  return {strategy_of(program), busy,
          milliseconds({.shared = shared, .bytes = bytes}, std::max(busy, 1U), rates)};
}

std::vector<GpuPlan> plan_gpu(const physical::SearchProgram& program, const Workload& work,
                              const gpu::Limits& /*limits*/, const Rates& rates) {
  gpu::require_lockstep(program);
  // A byte of text takes two reads of workgroup memory, which cost less than atomics do.
  const double byte_ns =
      rates.gpu.read_ns + (program.phase == Phase::Filter ? 0 : rates.gpu.local_atomic_ns);
  const double ns =
      (4 * work.rows * byte_ns) + (program.corpus->size() * 16 * rates.gpu.local_atomic_ns);
  const double reading_ms = bytes_out(program) * rates.gpu.read_back_ns / 1e6;
  return {{.strategy = strategy_of(program),
           .read_back_ms = reading_ms,
           .ms = (1.5 * least_gpu_ms(rates.gpu)) + (ns / 1e6) + reading_ms}};
}

}  // namespace sluice::route
