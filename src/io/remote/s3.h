#pragma once

#include "io/remote/aws_settings.h"

namespace sluice::io::remote {

// An s3:// URL: one object, a glob, or with a slash at its end a folder.
class S3Path {
 public:
  struct Object {
    Target target;
    u64 size = 0;
    std::string etag;
  };

  explicit S3Path(const std::string& url);

  [[nodiscard]] bool needs_listing() const;
  // Of the object with exactly this key.
  [[nodiscard]] Target target() const { return target_of(key_); }
  // The objects that match, sorted.
  [[nodiscard]] std::vector<Object> list();
  // True if the failure names another region for the bucket, to which targets now point.
  bool moves_to_region(const Reply& reply);

 private:
  [[nodiscard]] std::string bucket_url() const;
  [[nodiscard]] Target target_of(const std::string& key) const;
  [[nodiscard]] std::string fetch_page(const std::string& query);

  AwsSettings settings_;
  std::string bucket_;
  std::string key_;
  bool has_moved_ = false;
};

}  // namespace sluice::io::remote
