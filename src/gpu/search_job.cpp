#include "gpu/jobs.h"
#include "gpu/kernels/search_kernels.h"
#include "text/matcher.h"
#include "text/simd.h"

namespace sluice::gpu {
namespace {

using Phase = physical::SearchProgram::Phase;

KernelCall write_kernel(const physical::SearchProgram& program, const Limits& limits) {
  if (program.phase == Phase::Sign) return write_sign_kernel(*program.corpus, limits);
  if (program.phase == Phase::Filter) return write_filter_kernel(program, limits);
  const std::optional<text::Automaton> automaton = text::build_automaton(
      std::get<text::Pattern>(program.query.test), program.query.document_case);
  if (!automaton)
    throw Refusal{Guard::Divergence, "needs too many states for one table", program.source};
  return write_verify_kernel(program, *automaton, limits);
}

Task<Done> launch(SearchJob& job, const Chunk& chunk, u32 work_of_item, Gpu& gpu) {
  job.kernel.parameters[0] = chunk.first;
  job.kernel.parameters[1] = chunk.count;
  job.kernel.items = chunk.count * work_of_item;
  return gpu.launch(job.kernel, &chunk);
}

Task<physical::Searched> sign(SearchJob& job, Gpu& gpu) {
  using text::kBlockStripes;
  const text::Corpus& corpus = *job.program.corpus;
  const auto signatures = std::make_shared<text::Signatures>();
  const u32 rows = text::frequency_rows(corpus);
  const u32 stripe_words = rows * text::kStripeWords;
  const u32 work_of_item = job.kernel.items;
  for (const Chunk& chunk : job.strings.chunks(gpu.residency().piece_bytes())) {
    std::vector<Gpu::Read> reads;
    for (u32 stripe = chunk.first, end = stripe + chunk.count; stripe < end;) {
      const u32 place = stripe % kBlockStripes;
      const u32 count = std::min(kBlockStripes - place, end - stripe);
      if (place == 0)
        signatures->blocks.push_back(text::blank_frequency_block(corpus, stripe / kBlockStripes));
      reads.push_back({Scratch::Output,
                       u64{stripe - chunk.first} * stripe_words,
                       {signatures->blocks.back().matrix(place), count * stripe_words}});
      stripe += count;
    }
    gpu.reserve(Scratch::Output, u64{chunk.count} * stripe_words);
    co_await launch(job, chunk, work_of_item, gpu);
    co_await gpu.read(std::move(reads));
  }
  // The device has not seen these, so they are given every key.
  for (const u32 document : corpus.long_documents) {
    u32* const matrix = signatures->blocks[document / text::kBlockDocuments].matrix(
        document / text::kStripeDocuments % kBlockStripes);
    for (u32 word = document / 32 % text::kStripeWords; word < stripe_words;
         word += text::kStripeWords)
      matrix[word] |= u32{1} << (document % 32);
  }
  co_return physical::Searched{.signatures = signatures};
}

// Returns whether that changed the set.
bool verify_long_documents(const physical::SearchProgram& program, text::DocumentSet& matches) {
  if (program.corpus->long_documents.empty()) return false;
  text::Matcher matcher(program.query);
  bool changed = false;
  for (const u32 document : program.corpus->long_documents) {
    if (program.candidates && !program.candidates->has(document)) continue;
    if (matcher.matches(program.corpus->documents[document]) == matches.has(document)) continue;
    matches.words[document / 32] ^= u32{1} << (document % 32);
    changed = true;
  }
  return changed;
}

Task<physical::Searched> search(SearchJob& job, Gpu& gpu) {
  constexpr u64 kBytesEachSubmission = u64{2} << 30;
  const physical::SearchProgram& program = job.program;
  const auto found = std::make_shared<text::DocumentSet>(program.corpus->stripes());
  gpu.overwrite_sets(found->words.size(), program.candidates);
  const u32 work_of_item = job.kernel.items;
  u64 queued = 0;
  for (const Chunk& chunk : job.strings.chunks(gpu.residency().piece_bytes())) {
    queued += chunk.bytes();
    if (queued > kBytesEachSubmission) {
      co_await gpu.read({});
      queued = chunk.bytes();
    }
    co_await launch(job, chunk, work_of_item, gpu);
  }
  std::vector<Gpu::Read> reads;
  reads.push_back({Scratch::Sets, 0, found->stripe_words()});
  co_await gpu.read(std::move(reads));
  if (program.phase == Phase::Filter || !verify_long_documents(program, *found))
    gpu.note_sets(found);
  found->count = text::simd::count_bits(found->words);
  co_return physical::Searched{found};
}

}  // namespace

std::string SearchJob::reason() const {
  switch (program.phase) {
    case Phase::Sign: return "Each document's histogram is built in workgroup memory.";
    case Phase::Filter: return "Only the rows of the pattern's own keys are read.";
    default: return "Every byte takes the same two steps through a table of states.";
  }
}

void require_lockstep(const physical::SearchProgram& program) {
  if (program.phase == Phase::Sign && program.method == text::Method::Trigram)
    throw Refusal{Guard::Divergence, "trigrams decode and fold each character"};
  if (program.phase == Phase::Verify && !std::holds_alternative<text::Pattern>(program.query.test))
    throw Refusal{Guard::Divergence, "takes a path of its own through each value", program.source};
}

SearchJob prepare(const physical::SearchProgram& program, const Limits& limits) {
  require_lockstep(program);
  DeviceStrings strings = strings_of(program);
  const u64 most = std::min(limits.buffer_bytes, limits.memory_bytes);
  for (const Chunk& chunk : strings.chunks(most)) {
    if (chunk.bytes() <= most) continue;
    throw Refusal{
        Guard::Capacity,
        fmt::format("needs {} bytes of its column at once, and {} {}", chunk.bytes(),
                    most == limits.memory_bytes ? "the memory limit is" : "a buffer holds", most),
        program.source};
  }
  return {program, std::move(strings), write_kernel(program, limits)};
}

Task<physical::Searched> run(SearchJob& job, Gpu& gpu) {
  return job.program.phase == Phase::Sign ? sign(job, gpu) : search(job, gpu);
}

}  // namespace sluice::gpu
