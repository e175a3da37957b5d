#include "platform/memory.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "io/files.hpp"

namespace solver_advisor::platform {
namespace {

class MemoryQuery : public ::testing::Test {
 protected:
  void write_file(const std::string& name, const char* contents) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << contents;
  }

  io::TemporaryDirectory directory;
  std::filesystem::path root = directory / "";
};

TEST_F(MemoryQuery, FindsNoLimitsWithoutCgroupFiles) {
  EXPECT_TRUE(read_cgroup_memory_limits(root).empty());
}

TEST_F(MemoryQuery, ReadsV2LimitsOfAncestors) {
  write_file("proc/self/cgroup", "0::/job/step\n");
  write_file("sys/fs/cgroup/job/step/memory.max", "max\n");
  write_file("sys/fs/cgroup/job/memory.max", "5000\n");
  write_file("sys/fs/cgroup/memory.max", "9000\n");
  const std::vector<CgroupMemoryLimit> limits = read_cgroup_memory_limits(root);
  ASSERT_EQ(limits.size(), 2);
  EXPECT_EQ(limits[0].limit_bytes, 5000);
  EXPECT_EQ(limits[1].limit_bytes, 9000);
}

TEST_F(MemoryQuery, ReadsOnlyV1HierarchyWithMemoryController) {
  write_file("proc/self/cgroup", "4:cpu:/memory\n3:blkio,memory:/job\n");
  write_file("sys/fs/cgroup/memory/memory/memory.limit_in_bytes", "100\n");
  write_file("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "700\n");
  write_file("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "300\n");
  write_file("sys/fs/cgroup/memory/job/memory.stat", "active_file 1\ntotal_active_file 50\n");
  const std::vector<CgroupMemoryLimit> limits = read_cgroup_memory_limits(root);
  ASSERT_EQ(limits.size(), 1);
  EXPECT_EQ(limits[0].limit_bytes, 700);
  EXPECT_EQ(limits[0].used_bytes, 250);
}

TEST_F(MemoryQuery, OmitsUnlimitedV1Cgroup) {
  write_file("proc/self/cgroup", "3:memory:/\n");
  write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_TRUE(read_cgroup_memory_limits(root).empty());
}

TEST_F(MemoryQuery, DividesNodeMemoryAmongRanks) {
  write_file("proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   800 kB\n");
  EXPECT_EQ(query_available_bytes(2, root), 400 * 1024);
}

TEST_F(MemoryQuery, CountsCgroupPageCacheAsAvailable) {
  write_file("proc/meminfo", "MemAvailable: 800 kB\n");
  write_file("proc/self/cgroup", "0::/job\n");
  write_file("sys/fs/cgroup/job/memory.max", "5000\n");
  write_file("sys/fs/cgroup/job/memory.current", "3000\n");
  write_file("sys/fs/cgroup/job/memory.stat", "anon 7\ninactive_file 1000\nactive_file 600\n");
  EXPECT_EQ(query_available_bytes(2, root), 1800);
}

TEST_F(MemoryQuery, ReturnsZeroIfUsageExceedsLimit) {
  write_file("proc/self/cgroup", "0::/\n");
  write_file("sys/fs/cgroup/memory.max", "5000\n");
  write_file("sys/fs/cgroup/memory.current", "6000\n");
  EXPECT_EQ(query_available_bytes(1, root), 0);
}

}  // namespace
}  // namespace solver_advisor::platform
