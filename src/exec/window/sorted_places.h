// The places of a moving frame in the order of their values. They lie in short runs, so that one
// can enter or leave without moving all the others.
#pragma once

#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/integers.h"

namespace sluice::exec::window {

// The key sorts and ties as the place's value does.
struct KeyedPlace {
  u64 key;
  u32 place;

  auto operator<=>(const KeyedPlace&) const = default;
};

class SortedPlaces {
 public:
  using Run = CountedVector<KeyedPlace>;

  SortedPlaces() = default;
  explicit SortedPlaces(Run unsorted);  // In the order of their places.

  void insert(KeyedPlace item);
  void erase(KeyedPlace item);  // It is there.

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t distinct_keys() const { return distinct_keys_; }
  [[nodiscard]] KeyedPlace operator[](size_t rank) const;
  [[nodiscard]] std::span<const Run> runs() const { return runs_; }

 private:
  [[nodiscard]] bool has_key(u64 key) const;
  // The first that does not end before the item, or else the last.
  [[nodiscard]] size_t run_for(KeyedPlace item) const;
  // The same, once it has been halved until it is short.
  size_t short_run_for(KeyedPlace item);

  std::vector<Run> runs_;  // None is empty.
  size_t size_ = 0;
  size_t distinct_keys_ = 0;
};

}  // namespace sluice::exec::window
