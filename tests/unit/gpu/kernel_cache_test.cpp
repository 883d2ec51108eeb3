#include "gpu/kernel_cache.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

namespace sluice::gpu {
namespace {

namespace fs = std::filesystem;

class KernelsOnDisk : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }

  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
  }

  const fs::path root = fs::temp_directory_path() / ("sluice-kernels-" + std::to_string(getpid()));
  const fs::path folder = root / "sluice/compiled";
  const KernelCache cache{"maker", folder};
  const std::string binary{"code\0and more", 13};
};

TEST_F(KernelsOnDisk, AreFoundByTheirMakerAndSourceAlone) {
  EXPECT_FALSE(cache.may_hold("source"));
  cache.store("source", binary);
  EXPECT_TRUE(cache.may_hold("source"));
  EXPECT_EQ(KernelCache("maker", folder).find("source"), binary);
  EXPECT_FALSE(cache.find("sourc"));
  EXPECT_FALSE(KernelCache("newer", folder).find("source"));

  // As if two keys had one hash.
  const fs::path first = files().front();
  cache.store("other", "code");
  for (const fs::path& file : files()) {
    if (file != first) fs::rename(first, file);
  }
  EXPECT_FALSE(cache.find("other"));
}

TEST_F(KernelsOnDisk, AreMissedWhenChangedOrCutAnywhere) {
  cache.store("source", binary);
  const fs::path file = files().front();
  const u64 size = fs::file_size(file);
  for (u64 at = 0; at < size; ++at) {
    std::fstream(file).seekp(static_cast<std::streamoff>(at)).put('\x7f');
    EXPECT_FALSE(cache.find("source")) << at;
    cache.store("source", binary);
    fs::resize_file(file, at);
    EXPECT_FALSE(cache.find("source")) << at;
    cache.store("source", binary);
    ASSERT_EQ(cache.find("source"), binary);
  }
}

TEST_F(KernelsOnDisk, ArePrivate) {
  cache.store("source", binary);
  for (const fs::path& path : {folder, files().front()}) {
    EXPECT_EQ(fs::status(path).permissions() & ~fs::perms::owner_all, fs::perms::none);
  }
  fs::permissions(folder, fs::perms::group_write, fs::perm_options::add);
  EXPECT_FALSE(cache.find("source"));
  cache.store("other", binary);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(KernelsOnDisk, NeedNoUsableFolder) {
  fs::create_directories(root);
  std::ofstream(root / "file") << "text";
  for (const fs::path& path : {fs::path(), root / "file", root / "file/below"}) {
    const KernelCache unusable("maker", path);
    unusable.store("source", binary);
    EXPECT_FALSE(unusable.find("source"));
  }
}

TEST_F(KernelsOnDisk, GiveWayLeastRecentlyUsedFirst) {
  const KernelCache small("maker", folder, 10'000);
  const std::string large(1000, 'x');
  small.store("used", large);
  std::ofstream(folder / "notes.txt") << large;
  for (int kernel = 0; kernel < 30; ++kernel) {
    for (const fs::path& file : files())
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    ASSERT_TRUE(small.find("used"));
    small.store(std::to_string(kernel), large);
    ASSERT_LE(files().size(), 10);
  }
  EXPECT_TRUE(small.find("29"));
  EXPECT_FALSE(small.find("0"));
  EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

TEST_F(KernelsOnDisk, AreWholeWhileOthersReplaceThem) {
  const std::string large(100'000, 'x');
  cache.store("source", large);
  const auto churn = [&] {
    for (int round = 0; round < 50; ++round) {
      cache.store("source", large);
      EXPECT_TRUE(cache.find("source") == large);
    }
  };
  std::thread other(churn);
  churn();
  other.join();
  EXPECT_EQ(files().size(), 1);
}

}  // namespace
}  // namespace sluice::gpu
