#include "sparse/linear_system.hpp"

#include <cmath>

#include "support/support.hpp"

namespace solver_advisor::sparse {
namespace {

using ::testing::HasSubstr;

class LinearSystemValidation : public ::testing::Test {
 protected:
  [[nodiscard]] std::string get_error() const {
    return test::get_error_message([&] { require_consistent(system); });
  }

  LinearSystem system{test::to_sparse({{2, 1}, {1, 2}}), {1, 1}, {0, 0}};
};

TEST_F(LinearSystemValidation, AcceptsConsistentSystem) {
  system.attachments = {2, {0, 1}, {1, 0}, {1, 0, 0, 1}};
  EXPECT_EQ(get_error(), "no error");
}

TEST_F(LinearSystemValidation, ReportsWrongVectorSize) {
  system.initial_guess = {0};
  EXPECT_THAT(get_error(), HasSubstr("the initial guess has 1 entries, but the matrix has 2 rows"));
}

TEST_F(LinearSystemValidation, ReportsNonFiniteEntry) {
  system.b[1] = HUGE_VAL;
  EXPECT_THAT(get_error(), HasSubstr("the right-hand side holds inf at 0-based index 1"));
}

TEST_F(LinearSystemValidation, ReportsIncompleteNullSpaceVector) {
  system.attachments.null_space = {1, 0, 0};
  EXPECT_THAT(get_error(), HasSubstr("the null space has 3 entries"));
}

TEST_F(LinearSystemValidation, ReportsInvalidBlockSize) {
  system.attachments.block_size = 0;
  EXPECT_THAT(get_error(), HasSubstr("the block size is 0"));
}

TEST_F(LinearSystemValidation, ReportsFieldIndexOutOfRange) {
  system.attachments.fields = {0, 1000};
  EXPECT_THAT(get_error(), HasSubstr("a field index is 1000"));
}

}  // namespace
}  // namespace solver_advisor::sparse
