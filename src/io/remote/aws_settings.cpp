#include "io/remote/aws_settings.h"

#include <cstdlib>
#include <fstream>
#include <map>

#include "base/error.h"
#include "io/remote/reply_text.h"
#include "storage/catalog.h"

namespace sluice::io::remote {
namespace {

using AwsProfile = std::map<std::string, std::string>;

// The first that is set and not empty.
std::string first_variable(std::initializer_list<const char*> names, std::string otherwise = "") {
  for (const char* const name : names) {
    const char* const value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return otherwise;
}

// Adds the settings under `[heading]`. Returns whether the file has that.
bool read_section(const std::string& path, std::string_view heading, AwsProfile& profile) {
  std::ifstream file(path);
  bool is_found = false;
  bool is_inside = false;
  // Lines that are indented below a setting without a value belong to that setting.
  size_t parent_indent = std::string::npos;
  for (std::string line; std::getline(file, line);) {
    const std::string_view text = without_outer_spaces(line);
    if (text.empty() || text.front() == '#' || text.front() == ';') continue;
    if (text.front() == '[') {
      is_inside = without_outer_spaces(text.substr(1, text.find(']') - 1)) == heading;
      is_found |= is_inside;
      parent_indent = std::string::npos;
      continue;
    }
    const size_t sign = text.find('=');
    const size_t indent = line.find_first_not_of(" \t");
    if (!is_inside || sign == std::string_view::npos || indent > parent_indent) continue;
    const std::string_view value = without_outer_spaces(text.substr(sign + 1));
    parent_indent = value.empty() ? indent : std::string::npos;
    profile[fold_name(without_outer_spaces(text.substr(0, sign)))] = value;
  }
  return is_found;
}

AwsProfile read_profile(const std::string& name) {
  const auto path_of = [](const char* variable, const std::string& file) {
    const std::string path = first_variable({variable}, "~/.aws/" + file);
    return path.starts_with("~/") ? first_variable({"HOME"}) + path.substr(1) : path;
  };
  AwsProfile profile;
  const std::string config = path_of("AWS_CONFIG_FILE", "config");
  if (name == "default") read_section(config, name, profile);
  bool is_found = read_section(config, "profile " + name, profile);
  is_found |= read_section(path_of("AWS_SHARED_CREDENTIALS_FILE", "credentials"), name, profile);
  if (!is_found && name != "default")
    fail(ErrorKind::File, "the AWS profile \"{}\" does not exist", name);
  return profile;
}

AwsKeys keys_of_profile(const std::string& name, AwsProfile& profile) {
  AwsKeys keys{profile["aws_access_key_id"], profile["aws_secret_access_key"],
               profile["aws_session_token"]};
  for (const std::string_view way :
       {"role_arn", "sso_session", "sso_start_url", "credential_process"}) {
    if (profile.contains(std::string(way)) && (keys.id.empty() || way == "role_arn"))
      fail(ErrorKind::Unsupported,
           "the AWS profile \"{}\" has {}, which is not supported; set the variables that `aws "
           "configure export-credentials --format env` prints",
           name, way);
  }
  return keys;
}

}  // namespace

AwsSettings find_aws_settings() {
  const std::string name = first_variable({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"}, "default");
  AwsProfile profile = read_profile(name);
  AwsSettings settings{
      {first_variable({"AWS_ACCESS_KEY_ID"}), first_variable({"AWS_SECRET_ACCESS_KEY"}),
       first_variable({"AWS_SESSION_TOKEN"})},
      first_variable({"AWS_REGION", "AWS_DEFAULT_REGION"}, profile["region"]),
      first_variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, profile["endpoint_url"])};
  AwsKeys& keys = settings.keys;
  if (keys.id.empty() && keys.secret.empty()) keys = keys_of_profile(name, profile);
  if (keys.id.empty() != keys.secret.empty())
    fail(ErrorKind::File, "an AWS access key needs both its id and its secret");
  if ((keys.id + keys.token).find_first_of("\r\n") != std::string::npos)
    fail(ErrorKind::File, "the AWS access key or session token has a line break");
  if (settings.region.empty()) settings.region = "us-east-1";
  // Its endpoint would be passed over, and the request would go to Amazon.
  if (settings.endpoint.empty() && profile.contains("services"))
    fail(ErrorKind::Unsupported,
         "the AWS profile \"{}\" has services, which is not supported; set AWS_ENDPOINT_URL_S3",
         name);
  std::string& endpoint = settings.endpoint;
  endpoint.erase(endpoint.find_last_not_of('/') + 1);
  if (!endpoint.empty() && !endpoint.starts_with("https://") && !endpoint.starts_with("http://"))
    fail(ErrorKind::File, "the S3 endpoint must start with https:// or http://");
  return settings;
}

}  // namespace sluice::io::remote
