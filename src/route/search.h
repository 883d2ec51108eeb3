// What routing knows of a text search: which signature pays, and what each step costs.
#pragma once

#include "physical/search.h"
#include "route/cpu_cost.h"
#include "route/estimate.h"
#include "route/gpu_cost.h"

namespace sluice::route {

// What one method could do for a search.
struct Prospect {
  text::Method method = text::Method::Direct;
  text::SignatureFilter filter;
  std::optional<text::Passing> passing;  // Sampled, if the signatures are built.
};

// The prospect that leaves the least work. One that is not built is taken only if `may_build`.
[[nodiscard]] Prospect choose_method(std::vector<Prospect> prospects, const text::Corpus& corpus,
                                     const text::Query& query, bool may_build);

// Phase 2's density is the candidates' share of the documents. The other steps share no state.
[[nodiscard]] Estimated estimate(const physical::SearchProgram& program, Workers* workers);
// Its rows are words: four bytes of text, or of signatures.
[[nodiscard]] Workload workload_of(const physical::SearchProgram& program,
                                   const physical::Estimate& estimate);
[[nodiscard]] CpuPlan plan_cpu(const physical::SearchProgram& program, const Workload& work,
                               unsigned threads, const CpuRates& rates);
[[nodiscard]] std::vector<GpuPlan> plan_gpu(const physical::SearchProgram& program,
                                            const Workload& work, const gpu::Limits& limits,
                                            const Rates& rates);

}  // namespace sluice::route
