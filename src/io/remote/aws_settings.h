#pragma once

#include "io/remote/http.h"

namespace sluice::io::remote {

struct AwsSettings {
  AwsKeys keys;  // Without any, requests are anonymous.
  std::string region;
  std::string endpoint;  // Empty for Amazon's own.
};

// From the environment, and then the profile's files. It asks no service and runs no program.
[[nodiscard]] AwsSettings find_aws_settings();

}  // namespace sluice::io::remote
