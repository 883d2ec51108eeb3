#pragma once

#include <nanobind/nanobind.h>

#include <map>
#include <vector>

#include "engine/engine.h"

namespace sluice::python {

// The caller's variables as tables, which `sluice._variables` finds. They last for one call, so a
// query never sees a stale one. Make and destroy it with the GIL.
class Variables {
 public:
  // Without the GIL, while a statement is bound. Null if there is none of that name.
  // The operands of a relation's method are found even where the caller's variables are hidden.
  [[nodiscard]] TablePtr find(const std::string& name, bool sees_caller, engine::Session& session);
  // Whether it has found any but those that stand for files.
  [[nodiscard]] bool has_lent_any() const { return has_lent_any_; }

 private:
  // What is left to do once the GIL is released again.
  using Opener = std::function<TablePtr(engine::Session&)>;

  Opener opener_for(const std::string& name, bool sees_caller);

  std::vector<nanobind::object> held_;
  std::map<std::string, Opener> openers_;
  bool has_lent_any_ = false;
};

}  // namespace sluice::python
