#include "exec/dispatch/stage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace sluice::exec {

std::string Stage::guards_json() const {
  std::vector<std::string> guards;
  for (const route::Verdict& verdict : explanation.guards)
    guards.push_back(fmt::format(R"("{}":"{}")", verdict.guard, verdict.outcome));
  return fmt::format("{{{}}}", fmt::join(guards, ","));
}

}  // namespace sluice::exec
