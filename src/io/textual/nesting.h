#pragma once

#include <string>
#include <vector>

#include "io/textual/spelling.h"

namespace sluice::io::textual {

// What the values at one place in some JSON records have been, with their arrays and objects.
struct Nesting {
  // Objects with more keys than this, or with keys that cannot name fields, are maps.
  static constexpr size_t kMostFields = 200;

  std::string name;  // Of a field.
  bool has_scalars = false;
  bool has_arrays = false;
  bool has_objects = false;
  bool is_map = false;
  Evidence evidence;             // Of the scalars.
  std::vector<Nesting> fields;   // In the order in which they first appear.
  std::vector<Nesting> element;  // At most one: of an array's items, or a map's values.

  // Where the values of an array's items go, and those of a key. Objects mostly list their keys in
  // one order, so `likely` saves the search.
  Nesting& item();
  Nesting& member(std::string_view key, size_t likely);
  void merge(const Nesting& other);

 private:
  void become_map();
};

}  // namespace sluice::io::textual
