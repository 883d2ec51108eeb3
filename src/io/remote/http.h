// GET requests, many at a time on the calling thread, each tried again while that may help.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"
#include "io/files/byte_source.h"

namespace sluice::io::remote {

struct AwsKeys {
  std::string id;
  std::string secret;
  std::string token;

  bool operator==(const AwsKeys&) const = default;
};

// Where a request goes. Only `name` may reach a message.
struct Target {
  std::string name;
  std::string url;
  std::string region;  // Set for S3, whose redirects are never followed.
  AwsKeys keys;

  bool operator==(const Target&) const = default;
};

// The head of a reply, after any redirects.
struct Reply {
  int status = 0;
  std::optional<u64> file_size;
  u64 offset = 0;              // Of the body, in the file.
  bool marks_its_end = false;  // Otherwise a dropped connection looks like the end of the body.
  std::string etag;
  std::string modified;
  std::string bucket_region;
  std::string s3_code;  // Such as NoSuchKey.

  [[nodiscard]] bool is_success() const { return status == 200 || status == 206; }
  // What tells one version of the file from the next. It may be empty.
  [[nodiscard]] const std::string& version() const { return etag.empty() ? modified : etag; }
};

// Its functions may throw, which ends all the requests.
struct Request {
  Target target;
  std::optional<ByteRange> range;
  // Takes the next bytes of a successful reply, which lie at `offset` in the file. Another attempt
  // starts them again. Returns false to go without the rest.
  std::function<bool(const Reply&, u64 offset, std::string_view)> take;
  // Takes the last reply, of any status, and the offset at which its body stopped.
  std::function<void(const Reply&, u64 end)> finish;
};

// Throws if one gets no reply, or the statement is cancelled. An error has any name of the target.
void perform(std::span<const Request> requests);

// Says what the server answered, but none of its text, which may repeat a secret.
[[noreturn]] void fail_with_status(const Target& target, const Reply& reply);

// Without its quotes, or the mark of a weak one.
[[nodiscard]] std::string bare_etag(std::string_view etag);

}  // namespace sluice::io::remote
