#include "io/remote/transfer.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/error.h"
#include "io/remote/reply_text.h"
#include "storage/catalog.h"

namespace sluice::io::remote {
namespace {

using curl::Option;

const char* certificate_file(bool is_s3) {
  for (const char* const variable :
       {is_s3 ? "AWS_CA_BUNDLE" : "", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const char* const file = std::getenv(variable);
    if (file != nullptr && *file != '\0') return file;
  }
  return nullptr;
}

// "bytes 0-99/1234", or with a star for either half.
void read_content_range(std::string_view value, Reply& reply) {
  const size_t first = value.find(' ') + 1;
  const std::optional<u64> offset = whole_number(value.substr(first, value.find('-') - first));
  reply.offset = offset.value_or(0);
  if (offset || reply.status != 206)
    reply.file_size = whole_number(value.substr(value.find('/') + 1));
}

}  // namespace

template <typename Value>
void Transfer::set(Option option, Value value) {
  if (curl::library().easy_setopt(easy_.get(), option, value) != curl::Code::Ok)
    fail(ErrorKind::Unsupported, "libcurl refuses its option {}; it must be 7.75 or later",
         static_cast<int>(option));
}

template <bool (Transfer::*kTake)(std::string_view)>
size_t Transfer::receive(char* bytes, size_t size, size_t count, void* self) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  try {
    return (transfer.*kTake)({bytes, size * count}) ? size * count : 0;
  } catch (...) {
    transfer.error_ = std::current_exception();
    return 0;
  }
}

Transfer::Transfer(const Request& request, curl::Multi* multi, long timeout_seconds)
    : request_(request),
      multi_(multi),
      headers_(nullptr, curl::library().slist_free_all),
      easy_(curl::library().easy_init(), curl::library().easy_cleanup) {
  if (!easy_) throw std::bad_alloc();
  const Target& target = request.target;
  const bool is_s3 = !target.region.empty();
  set(Option::Url, target.url.c_str());
  set(Option::UserAgent, "sluice");
  set(Option::NoSignal, 1L);
  set(Option::BufferSize, 1L << 18);
  set(Option::ConnectTimeout, timeout_seconds);
  set(Option::LowSpeedLimit, 1L);
  set(Option::LowSpeedTime, timeout_seconds);
  set(Option::SuppressConnectHeaders, 1L);
  set(Option::Protocols, curl::kHttp | curl::kHttps);
  // libcurl keeps a URL's password from other hosts, but would send them S3's session token.
  set(Option::FollowLocation, is_s3 ? 0L : 1L);
  set(Option::MaxRedirects, 10L);
  set(Option::RedirectProtocols,
      target.url.starts_with("http://") ? curl::kHttp | curl::kHttps : curl::kHttps);
  if (const char* const file = certificate_file(is_s3)) set(Option::CaFile, file);
  if (const std::optional<ByteRange>& range = request.range)
    set(Option::Range, fmt::format("{}-{}", range->begin, range->end - 1).c_str());
  if (!target.keys.id.empty()) sign(target);
  set(Option::HeaderFunction, &receive<&Transfer::take_header>);
  set(Option::HeaderData, this);
  set(Option::WriteFunction, &receive<&Transfer::take_body>);
  set(Option::WriteData, this);
  if (curl::library().multi_add_handle(multi_, easy_.get()) != 0) throw std::bad_alloc();
}

Transfer::~Transfer() { curl::library().multi_remove_handle(multi_, easy_.get()); }

void Transfer::sign(const Target& target) {
  const auto add_header = [&](const std::string& header) {
    curl::List* const first = curl::library().slist_append(headers_.get(), header.c_str());
    if (first == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(first);
  };
  // The hash of an empty body. S3 requires it, and older versions of libcurl leave it out.
  add_header(
      "x-amz-content-sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  if (!target.keys.token.empty()) add_header("x-amz-security-token: " + target.keys.token);
  set(Option::Headers, headers_.get());
  set(Option::AwsSigV4, fmt::format("aws:amz:{}:s3", target.region).c_str());
  set(Option::User, target.keys.id.c_str());
  set(Option::Password, target.keys.secret.c_str());
}

bool Transfer::take_header(std::string_view line) {
  if (line.starts_with("HTTP/")) {
    reply_ = {
        .status = static_cast<int>(whole_number(line.substr(line.find(' ') + 1, 3)).value_or(0)),
        .marks_its_end = !line.starts_with("HTTP/1")};
    return true;
  }
  const size_t colon = line.find(':');
  const std::string name = fold_name(line.substr(0, colon));
  const std::string_view value = without_outer_spaces(line.substr(colon + 1));
  if (name == "content-length" || name == "transfer-encoding") reply_.marks_its_end = true;
  if (name == "content-length" && reply_.status == 200) reply_.file_size = whole_number(value);
  if (name == "content-range" && reply_.status != 200) read_content_range(value, reply_);
  if (name == "etag") reply_.etag = bare_etag(value);
  if (name == "last-modified") reply_.modified = value;
  if (name == "x-amz-bucket-region") reply_.bucket_region = value;
  return true;
}

bool Transfer::take_body(std::string_view bytes) {
  constexpr size_t kLongestComplaint = size_t{1} << 14;
  if (reply_.is_success()) {
    has_enough_ = !request_.take(reply_, position(), bytes);
    received_ += bytes.size();
  } else {
    complaint_ += bytes;
    has_enough_ = complaint_.size() > kLongestComplaint;
  }
  return !has_enough_;
}

curl::Code Transfer::end(curl::Code code) {
  constexpr size_t kLongestCode = 40;
  if (error_) std::rethrow_exception(error_);
  const std::string word = element_text(complaint_, "Code");
  if (word.size() <= kLongestCode &&
      std::ranges::all_of(word, [](unsigned char letter) { return std::isalpha(letter) != 0; }))
    reply_.s3_code = word;
  return has_enough_ ? curl::Code::Ok : code;
}

}  // namespace sluice::io::remote
