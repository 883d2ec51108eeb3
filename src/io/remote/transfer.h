#pragma once

#include <exception>

#include "io/remote/curl.h"
#include "io/remote/http.h"

namespace sluice::io::remote {

// One attempt at a request, which runs while its `Multi` is polled.
class Transfer {
 public:
  Transfer(const Request& request, curl::Multi* multi, long timeout_seconds);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  [[nodiscard]] const curl::Easy* handle() const { return easy_.get(); }
  // Given how libcurl says that it ended. Throws what the request's `take` threw.
  [[nodiscard]] curl::Code end(curl::Code code);
  [[nodiscard]] const Reply& reply() const { return reply_; }
  [[nodiscard]] u64 position() const { return reply_.offset + received_; }

 private:
  template <typename Value>
  void set(curl::Option option, Value value);
  void sign(const Target& target);
  bool take_header(std::string_view line);
  bool take_body(std::string_view bytes);
  // No exception may pass through libcurl.
  template <bool (Transfer::*kTake)(std::string_view)>
  static size_t receive(char* bytes, size_t size, size_t count, void* self) noexcept;

  const Request& request_;
  curl::Multi* multi_;
  std::unique_ptr<curl::List, void (*)(curl::List*)> headers_;
  std::unique_ptr<curl::Easy, void (*)(curl::Easy*)> easy_;
  Reply reply_;
  u64 received_ = 0;
  std::string complaint_;  // The start of a failure's body.
  bool has_enough_ = false;
  std::exception_ptr error_;
};

}  // namespace sluice::io::remote
