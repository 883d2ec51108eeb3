// The part of libcurl's stable ABI that Sluice calls. Declared here and loaded on first use, so
// that neither a build nor a start needs the library.
#pragma once

#include <cstddef>

namespace sluice::io::remote::curl {

struct Easy;
struct Multi;
struct List;

// The numbers of CURLOPT_*.
enum class Option : int {
  LowSpeedLimit = 19,
  LowSpeedTime = 20,
  FollowLocation = 52,
  MaxRedirects = 68,
  ConnectTimeout = 78,
  BufferSize = 98,
  NoSignal = 99,
  Protocols = 181,
  RedirectProtocols = 182,
  SuppressConnectHeaders = 265,
  WriteData = 10001,
  Url = 10002,
  Range = 10007,
  UserAgent = 10018,
  Headers = 10023,
  HeaderData = 10029,
  CaFile = 10065,
  User = 10173,
  Password = 10174,
  AwsSigV4 = 10305,
  WriteFunction = 20011,
  HeaderFunction = 20079,
};

inline constexpr long kHttp = 1;
inline constexpr long kHttps = 2;
inline constexpr int kMostConnectionsOption = 6;  // CURLMOPT_MAXCONNECTS.

// Those of CURLE_* that are told apart.
enum class Code : int {
  Ok = 0,
  UnsupportedProtocol = 1,
  CannotConnect = 7,
  Http2 = 16,
  PartialFile = 18,
  TimedOut = 28,
  TlsHandshake = 35,
  GotNothing = 52,
  Send = 55,
  Receive = 56,
  Http2Stream = 92,
};

// The end of a transfer.
struct Message {
  int kind;
  Easy* easy;
  union {
    void* unused;
    Code result;
  };
};

struct Library {
  Easy* (*easy_init)();
  Code (*easy_setopt)(Easy*, Option, ...);
  void (*easy_cleanup)(Easy*);
  const char* (*easy_strerror)(Code);
  List* (*slist_append)(List*, const char*);
  void (*slist_free_all)(List*);
  Multi* (*multi_init)();
  int (*multi_setopt)(Multi*, int, ...);
  int (*multi_add_handle)(Multi*, Easy*);
  int (*multi_remove_handle)(Multi*, Easy*);
  int (*multi_perform)(Multi*, int* running);
  int (*multi_poll)(Multi*, void* others, unsigned count, int milliseconds, int* events);
  Message* (*multi_info_read)(Multi*, int* left);
};

// Throws if there is none.
[[nodiscard]] const Library& library();

}  // namespace sluice::io::remote::curl
