#include "dataset/corpus.hpp"

#include "support/support.hpp"

namespace solver_advisor::dataset {
namespace {

TEST(Corpus, TakesFamilyFromManifestOrFileName) {
  const test::TemporaryDirectory directory;
  io::write_file(directory / "pipe_12.mtx.gz", "123");
  io::write_file(directory / "wing3.rb", "1");
  io::write_file(directory / "wing3.rb.info", "");
  io::write_file(directory / "manifest.tsv", "Name\tFamily\nwing3\taircraft\n");
  const std::vector<MatrixFile> files = list_matrix_files(directory / "");
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files[0].family, "aircraft");
  EXPECT_EQ(files[1].name, "pipe_12");
  EXPECT_EQ(files[1].family, "pipe_");
}

}  // namespace
}  // namespace solver_advisor::dataset
