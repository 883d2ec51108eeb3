// Takes the place of Abseil's logging for RE2 in a browser, where it would bring C++ streams and
// locales into the download. RE2 returns its errors as well as logging them.
#pragma once

namespace sluice::web {

struct Unheard {
  template <typename Anything>
  const Unheard& operator<<(const Anything& /*words*/) const {
    return *this;
  }
};

}  // namespace sluice::web

#define ABSL_LOG(severity) \
  while (false) sluice::web::Unheard()
