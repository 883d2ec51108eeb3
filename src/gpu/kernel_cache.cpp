#include "gpu/kernel_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <vector>

#include "base/os/private_files.h"
#include "base/user_cache.h"

namespace sluice::gpu {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDigestLetters = 16;
constexpr std::string_view kExtension = ".kernel";

std::string digest_of(std::string_view bytes) {
  u64 hash = bytes.size();
  for (size_t at = 0; at < bytes.size(); at += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    hash = mix_hash(hash, word);
  }
  return fmt::format("{:016x}", hash);
}

// Also one that a process left half written. The user may keep other files in the folder.
bool is_kernel_file(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == kDigestLetters &&
         name.substr(kDigestLetters).starts_with(kExtension);
}

}  // namespace

fs::path KernelCache::users_folder() { return user_cache_path("SLUICE_KERNEL_CACHE", "compiled"); }

KernelCache::KernelCache(std::string maker, fs::path folder, u64 most_bytes)
    : maker_(std::move(maker)), folder_(std::move(folder)), most_bytes_(most_bytes) {}

// The lengths keep one key from being the start of another.
std::string KernelCache::key_of(std::string_view source) const {
  return fmt::format("\n{} {}\n{}\n{}", maker_.size(), source.size(), maker_, source);
}

fs::path KernelCache::file_of(std::string_view key) const {
  return folder_ / digest_of(key).append(kExtension);
}

// These files are run, so nobody else may be able to put one there.
bool KernelCache::is_private() const { return os::is_private_folder(folder_); }

bool KernelCache::may_hold(std::string_view source) const {
  std::error_code absent;
  return is_private() && fs::is_regular_file(file_of(key_of(source)), absent);
}

std::optional<std::string> KernelCache::find(std::string_view source) const {
  if (!is_private()) return std::nullopt;
  const std::string key = key_of(source);
  const fs::path file = file_of(key);
  std::error_code error;
  const u64 size = fs::file_size(file, error);
  if (error || size < kDigestLetters || size > most_bytes_) return std::nullopt;
  std::string contents(static_cast<size_t>(size), 0);
  std::ifstream(file, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size));
  const std::string_view checked = std::string_view(contents).substr(kDigestLetters);
  if (!contents.starts_with(digest_of(checked)) || !checked.starts_with(key)) return std::nullopt;
  os::mark_as_used(file);  // For `trim`.
  return std::string(checked.substr(key.size()));
}

void KernelCache::store(std::string_view source, std::string_view binary) const {
  if (!is_enabled()) return;
  std::error_code ignored;
  fs::create_directories((folder_ / "").parent_path().parent_path(), ignored);
  os::make_private_folder(folder_);
  if (!is_private()) return;

  std::string contents = key_of(source);
  const fs::path file = file_of(contents);
  contents += binary;
  contents.insert(0, digest_of(contents));
  os::write_private_file(file, contents);
  trim();
}

void KernelCache::trim() const {
  struct File {
    fs::path path;
    u64 bytes;
  };
  std::vector<File> files;
  u64 total = 0;
  std::error_code error;
  // Another process may be deleting them too.
  std::error_code gone;
  for (fs::directory_iterator at(folder_, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    if (!is_kernel_file(at->path().filename().native())) continue;
    const u64 bytes = at->file_size(gone);
    if (!gone) total += files.emplace_back(File{at->path(), bytes}).bytes;
  }
  if (total <= most_bytes_) return;

  std::vector<std::pair<fs::file_time_type, const File*>> by_use;
  for (const File& file : files) by_use.emplace_back(fs::last_write_time(file.path, gone), &file);
  std::ranges::sort(by_use);
  // A quarter is freed, so that this is seldom needed.
  for (const auto& [used, file] : by_use) {
    if (total <= most_bytes_ / 4 * 3) break;
    fs::remove(file->path, gone);
    total -= file->bytes;
  }
}

}  // namespace sluice::gpu
