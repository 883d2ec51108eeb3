// As in a release build of Abseil, only the checks without a D are made.
#pragma once

#include <cstdlib>

#include "absl/log/absl_log.h"

#define ABSL_CHECK(condition) \
  for (; !(condition); std::abort()) sluice::web::Unheard()
#define ABSL_CHECK_EQ(a, b) ABSL_CHECK((a) == (b))

#define ABSL_DCHECK(condition) ABSL_LOG(FATAL)
#define ABSL_DCHECK_EQ(a, b) ABSL_LOG(FATAL)
#define ABSL_DCHECK_NE(a, b) ABSL_LOG(FATAL)
#define ABSL_DCHECK_GE(a, b) ABSL_LOG(FATAL)
#define ABSL_DCHECK_LE(a, b) ABSL_LOG(FATAL)
