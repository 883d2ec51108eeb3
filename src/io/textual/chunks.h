// A line end may lie inside a value, so a thread can only guess where its chunk's first row begins.
// The guess is right if the chunk before ended there. Otherwise the chunk is surveyed again.
#pragma once

#include <functional>
#include <vector>

#include "io/meter.h"
#include "io/textual/faults.h"

namespace sluice::io::textual {

inline constexpr size_t kChunkBytes = size_t{2} << 20;

// Whole rows, which one thread reads.
struct Chunk {
  size_t begin = 0;
  size_t end = 0;
  size_t rows = 0;
};

// Who surveys a file, and in what steps.
struct Crew {
  Workers& workers;
  Meter& meter;
  size_t chunk_bytes = kChunkBytes;
  std::function<void(const Chunk&)> on_surveyed = [](const Chunk&) {};
};

// `survey(begin, limit)` covers the rows that begin in that range, and gives findings with a
// `chunk` and perhaps a `fault`. `guess(from, limit)` gives the likely start of a row, and looks
// no further than it must. `take` gets the findings in order. The first fault is thrown.
template <typename Guess, typename Survey, typename Take>
std::vector<Chunk> survey_chunks(std::string_view text, size_t begin, const Crew& crew, Guess guess,
                                 Survey survey, Take take) {
  const size_t bytes = text.size() - begin;
  const auto edge = [&](size_t index) { return begin + std::min(bytes, index * crew.chunk_bytes); };
  const auto survey_at = [&](size_t index, size_t start) {
    auto found = survey(start, edge(index + 1));
    crew.on_surveyed(found.chunk);
    return found;
  };
  std::vector<decltype(survey(begin, begin))> guesses(ceil_div(bytes, crew.chunk_bytes));
  crew.workers.for_each(guesses.size(), [&](size_t index, unsigned) {
    guesses[index] = survey_at(index, index == 0 ? begin : guess(edge(index), edge(index + 1)));
    crew.meter.add(edge(index + 1) - edge(index));
  });

  std::vector<Chunk> chunks;
  size_t start = begin;
  for (size_t index = 0; index < guesses.size(); ++index) {
    crew.workers.throw_if_cancelled();
    auto& found = guesses[index];
    if (found.chunk.begin != start) found = survey_at(index, start);
    if (found.fault) raise(text, *found.fault);
    take(found);
    if (found.chunk.rows != 0) chunks.push_back(found.chunk);
    start = found.chunk.end;
  }
  return chunks;
}

}  // namespace sluice::io::textual
