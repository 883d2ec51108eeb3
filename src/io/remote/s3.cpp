#include "io/remote/s3.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/url.h"
#include "io/context.h"
#include "io/files/glob.h"
#include "io/remote/reply_text.h"
#include "types/text_cursor.h"

namespace sluice::io::remote {
namespace {

constexpr std::string_view kWildcards = "*?[";

bool is_plain_in_url(char letter, std::string_view others) {
  const char lower = to_lower(letter);
  return (lower >= 'a' && lower <= 'z') || is_digit(letter) ||
         others.find(letter) != std::string_view::npos;
}

// A bucket and a region become part of a host's name, which they must not end.
bool is_label(std::string_view name, std::string_view others) {
  return !name.empty() &&
         std::ranges::all_of(name, [&](char letter) { return is_plain_in_url(letter, others); });
}

// In the form that is signed, since older versions of libcurl sign a URL as it is given.
std::string percent_encoded(std::string_view text, bool is_path = false) {
  std::string encoded;
  for (const char letter : text) {
    encoded += is_plain_in_url(letter, is_path ? "-._~/" : "-._~")
                   ? std::string(1, letter)
                   : fmt::format("%{:02X}", static_cast<u8>(letter));
  }
  return encoded;
}

std::vector<std::string> names_in_key(std::string_view key) {
  std::vector<std::string> names(1);
  for (const char letter : key) {
    if (letter == '/') {
      names.emplace_back();
    } else {
      names.back() += letter;
    }
  }
  return names;
}

bool key_matches(std::span<const std::string> glob, std::span<const std::string> names) {
  if (glob.empty() || names.empty()) return glob.empty() && names.empty();
  if (glob.front() == "**")
    return glob.size() == 1 || key_matches(glob.subspan(1), names) ||
           key_matches(glob, names.subspan(1));
  return fnmatch(glob.front().c_str(), names.front().c_str(), 0) == 0 &&
         key_matches(glob.subspan(1), names.subspan(1));
}

}  // namespace

S3Path::S3Path(const std::string& url) : settings_(find_aws_settings()) {
  if (without_secrets(url) != url)
    fail(ErrorKind::Unsupported, "keys and settings go in the AWS variables, and not in the URL");
  const std::string rest = url.substr(url.find("//") + 2);
  bucket_ = rest.substr(0, rest.find('/'));
  key_ = rest.substr(std::min(bucket_.size() + 1, rest.size()));
  if (!is_label(bucket_, "-._")) fail(ErrorKind::File, "it has no valid name of a bucket");
  if (!is_label(settings_.region, "-_")) fail(ErrorKind::File, "the AWS region is no valid name");
}

bool S3Path::needs_listing() const {
  return key_.empty() || key_.ends_with('/') || key_.find_first_of(kWildcards) != std::string::npos;
}

bool S3Path::moves_to_region(const Reply& reply) {
  if (has_moved_ || reply.is_success() || !is_label(reply.bucket_region, "-") ||
      reply.bucket_region == settings_.region)
    return false;
  settings_.region = reply.bucket_region;
  has_moved_ = true;
  return true;
}

std::string S3Path::bucket_url() const {
  if (!settings_.endpoint.empty()) return settings_.endpoint + '/' + bucket_;
  const std::string host = fmt::format("s3.{}.amazonaws.com{}", settings_.region,
                                       settings_.region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificates cover no name with a dot, and a host's name has no case.
  const bool suits_a_host =
      bucket_.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  return suits_a_host ? fmt::format("https://{}.{}", bucket_, host)
                      : fmt::format("https://{}/{}", host, bucket_);
}

Target S3Path::target_of(const std::string& key) const {
  // libcurl would drop such a name from the URL, and so ask for another object.
  for (const std::string& name : names_in_key(bucket_ + '/' + key)) {
    if (name == "." || name == "..")
      fail(ErrorKind::Unsupported, R"("s3://{}/{}" has the name "{}", which is not supported)",
           bucket_, key, name);
  }
  return {fmt::format("s3://{}/{}", bucket_, key), bucket_url() + '/' + percent_encoded(key, true),
          settings_.region, settings_.keys};
}

std::string S3Path::fetch_page(const std::string& query) {
  constexpr u64 kLongestPage = u64{1} << 26;
  std::string page;
  for (bool is_done = false; !is_done;) {
    Request request{target()};
    request.target.url = bucket_url() + "/?" + query;
    request.take = [&](const Reply&, u64 offset, std::string_view bytes) {
      page.resize(static_cast<size_t>(std::min(offset, kLongestPage)));
      page += bytes;
      return page.size() < kLongestPage;
    };
    request.finish = [&](const Reply& reply, u64 /*end*/) {
      if (moves_to_region(reply)) return;
      if (reply.status != 200) fail_with_status(request.target, reply);
      if (page.find("</ListBucketResult>") == std::string::npos)
        fail(ErrorKind::File, "the server's answer is no whole listing of a bucket");
      is_done = true;
    };
    perform({&request, 1});
  }
  return page;
}

std::vector<S3Path::Object> S3Path::list() {
  const bool is_folder = key_.empty() || key_.ends_with('/');
  const std::vector<std::string> glob = names_in_key(is_folder ? key_ + "**" : key_);
  const std::string prefix = key_.substr(0, key_.find_first_of(kWildcards));
  const bool is_flat =
      !is_folder && glob.back() != "**" && key_.find('/', prefix.size()) == std::string::npos;
  // The parameters are signed in the order of their names.
  const std::string query = fmt::format("{}list-type=2&prefix={}", is_flat ? "delimiter=%2F&" : "",
                                        percent_encoded(prefix));
  const auto is_wanted = [&](const std::string& key) {
    const std::vector<std::string> names = names_in_key(key);
    if (key.ends_with('/') || !key_matches(glob, names)) return false;
    return !is_folder || std::ranges::none_of(std::span(names).subspan(glob.size() - 1), is_hidden);
  };
  const auto refuse_listing = [&] {
    fail(ErrorKind::File, "the server's listing for \"{}\" is malformed", target().name);
  };

  std::vector<Object> objects;
  std::set<std::string> tokens;
  for (std::string start;;) {
    const std::string page = fetch_page(start + query);
    std::string_view rest = page;
    while (const std::optional<std::string_view> entry = take_element(rest, "Contents")) {
      const std::string key = element_text(*entry, "Key");
      const std::optional<u64> size = whole_number(element_text(*entry, "Size"));
      if (!size) refuse_listing();
      if (is_wanted(key))
        objects.push_back({target_of(key), *size, bare_etag(element_text(*entry, "ETag"))});
    }
    if (element_text(page, "IsTruncated") != "true") break;
    const std::string token = element_text(page, "NextContinuationToken");
    if (token.empty() || !tokens.insert(token).second) refuse_listing();
    start = fmt::format("continuation-token={}&", percent_encoded(token));
  }
  std::ranges::sort(objects, {}, [](const Object& object) { return object.target.name; });
  return objects;
}

}  // namespace sluice::io::remote
