#include "base/url.h"
#include "io/context.h"
#include "io/remote/file.h"
#include "io/remote/s3.h"

namespace sluice::io::remote {
namespace {

using FoundFiles = std::vector<std::shared_ptr<const File>>;

// A URL that is signed for GET refuses HEAD, and only a range shows that the server gives ranges.
Request first_byte_of(const Target& target, S3Path* path, FoundFiles& found) {
  const auto finish = [target, path, &found](const Reply& reply, u64 /*end*/) {
    if (path != nullptr && path->moves_to_region(reply)) return;
    // An empty file has no first byte.
    if (!reply.is_success() && reply.status != 416) fail_with_status(target, reply);
    const bool has_ranges = reply.status == 206 && reply.file_size;
    found.push_back(std::make_shared<File>(target, reply.file_size.value_or(0),
                                           has_ranges ? reply.version() : ""));
  };
  const auto take = [](const Reply&, u64 offset, std::string_view bytes) {
    return offset + bytes.size() <= 1;
  };
  return {target, ByteRange{0, 1}, take, finish};
}

// A browser does the same. The rest of a URL is sent as it is written.
std::string with_spaces_escaped(std::string_view url) {
  std::string escaped;
  for (const char letter : url) escaped += letter == ' ' ? "%20" : std::string(1, letter);
  return escaped;
}

}  // namespace

std::vector<FoundFiles> find_files(std::span<const std::string> urls) {
  std::vector<FoundFiles> found(urls.size());
  std::vector<std::unique_ptr<S3Path>> paths(urls.size());
  std::vector<size_t> single;
  for (size_t at = 0; at < urls.size(); ++at) {
    within("file", without_secrets(urls[at]), [&] {
      if (urls[at].find('\0') != std::string::npos)
        fail(ErrorKind::File, "a URL cannot hold a NUL");
      if (urls[at].starts_with("s3://")) paths[at] = std::make_unique<S3Path>(urls[at]);
    });
    if (!paths[at] || !paths[at]->needs_listing()) {
      single.push_back(at);
      continue;
    }
    for (auto& [target, size, etag] : paths[at]->list())
      found[at].push_back(std::make_shared<File>(std::move(target), size, std::move(etag)));
  }
  // Those whose buckets are in other regions are asked for again.
  while (!single.empty()) {
    std::vector<Request> requests;
    for (const size_t at : single) {
      const Target target = paths[at]
                                ? paths[at]->target()
                                : Target{without_secrets(urls[at]), with_spaces_escaped(urls[at])};
      requests.push_back(first_byte_of(target, paths[at].get(), found[at]));
    }
    perform(requests);
    std::erase_if(single, [&](size_t at) { return !found[at].empty(); });
  }
  return found;
}

}  // namespace sluice::io::remote
