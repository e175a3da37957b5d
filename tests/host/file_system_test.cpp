// Tests that output files stay intact under concurrent writers and failed writes.

#include <sys/resource.h>

#include <filesystem>
#include <string>
#include <thread>

#include "io/files.hpp"
#include "support/support.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::HasSubstr;

constexpr std::size_t kFileBytes = 100'000;

TEST(FileSystem, ConcurrentWritersDoNotInterleave) {
  const TemporaryDirectory directory;
  const std::string path = directory / "output";
  const auto write_repeatedly = [&](char character) {
    for (int repetition = 0; repetition < 20; ++repetition)
      io::write_file(path, std::string(kFileBytes, character));
  };
  std::thread second_writer(write_repeatedly, 'a');
  write_repeatedly('b');
  second_writer.join();
  const std::string contents = io::read_file(path);
  EXPECT_EQ(contents, std::string(kFileBytes, contents.at(0)));
}

TEST(FileSystem, FailedWritePreservesPreviousContents) {
  const TemporaryDirectory directory;
  const std::string path = directory / "output";
  io::write_file(path, "previous");

  rlimit default_limit{};
  getrlimit(RLIMIT_FSIZE, &default_limit);
  const rlimit small_limit{1000, default_limit.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small_limit);
  const std::string error_message =
      get_error_message([&] { io::write_file(path, std::string(kFileBytes, 'a')); });
  setrlimit(RLIMIT_FSIZE, &default_limit);

  EXPECT_THAT(error_message, HasSubstr("cannot write"));
  EXPECT_EQ(io::read_file(path), "previous");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(directory / "")), 1);
}

TEST(FileSystem, WriteNewFileRejectsExistingPath) {
  const TemporaryDirectory directory;
  io::write_file(directory / "output", "previous");
  EXPECT_THAT(get_error_message([&] { io::write_new_file(directory / "output", "new"); }),
              HasSubstr("exists"));
}

}  // namespace
}  // namespace solver_advisor::test
