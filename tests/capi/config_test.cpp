#include <solver_advisor/config.h>
#include <solver_advisor/learn.h>

#include <memory>
#include <numeric>

#include "../../capi/handles.hpp"
#include "io/system_file.hpp"
#include "test_helpers.hpp"

namespace solver_advisor {
namespace {

using ::testing::HasSubstr;
using ConfigHandle =
    std::unique_ptr<solver_advisor_config, decltype(&solver_advisor_config_destroy)>;

ConfigHandle parse_config(const char* text) {
  solver_advisor_config* config = nullptr;
  EXPECT_EQ(solver_advisor_config_parse(text, &config), SOLVER_ADVISOR_OK);
  return {config, solver_advisor_config_destroy};
}

template <class Getter>
std::string get_text(Getter getter, const solver_advisor_config* config) {
  const char* text = "";
  EXPECT_EQ(getter(config, &text), SOLVER_ADVISOR_OK);
  return text;
}

TEST(ConfigApi, ExposesChildWithPrefixAndParameters) {
  const ConfigHandle root = parse_config("bcgs-asm-ilu1");
  EXPECT_EQ(get_text(solver_advisor_config_get_krylov_method, root.get()), "bcgs");
  const solver_advisor_config* child = nullptr;
  ASSERT_EQ(solver_advisor_config_get_child(root.get(), 0, &child), SOLVER_ADVISOR_OK);
  EXPECT_EQ(get_text(solver_advisor_config_get_prefix, child), "sub_");
  EXPECT_EQ(get_text(solver_advisor_config_get_preconditioner, child), "ilu");
  const char* value = nullptr;
  solver_advisor_config_find_parameter(child, "pc_factor_levels", &value);
  EXPECT_STREQ(value, "1");
  solver_advisor_config_find_parameter(root.get(), "pc_factor_levels", &value);
  EXPECT_EQ(value, nullptr);
}

TEST(ConfigApi, RejectsChildIndexOutOfRange) {
  const solver_advisor_config* child = nullptr;
  EXPECT_EQ(solver_advisor_config_get_child(parse_config("cg-jacobi").get(), 0, &child),
            SOLVER_ADVISOR_INVALID_ARGUMENT);
}

class ContextApi : public ::testing::Test {
 protected:
  // Returns the error message, or "" on success.
  std::string set_context(solver_advisor_problem_context context,
                          std::size_t size = sizeof(solver_advisor_problem_context)) {
    context.size = size;
    const solver_advisor_status status = solver_advisor_matrix_set_context(matrix.get(), &context);
    if (status == SOLVER_ADVISOR_OK) return "";
    EXPECT_EQ(status, SOLVER_ADVISOR_INVALID_ARGUMENT);
    return solver_advisor_last_error();
  }

  [[nodiscard]] const config::ProblemContext& get_context() const { return matrix.get()->context; }

  sparse::Matrix entries = test::make_grid_matrix(12, 4);
  Matrix matrix = test::make_view(entries);
};

TEST_F(ContextApi, StoresTrailingZerosOfShapesAsOne) {
  EXPECT_EQ(set_context({.grid_shape = {6, 4, 0}, .local_grid_shape = {6, 4, 0}}), "");
  EXPECT_THAT(get_context().grid_shape, ::testing::ElementsAre(6, 4, 1));
  EXPECT_THAT(get_context().local_grid_shape, ::testing::ElementsAre(6, 4, 1));
}

TEST_F(ContextApi, NamesTheInconsistentMember) {
  const std::vector<std::pair<solver_advisor_problem_context, const char*>> cases{
      {{.field_count = -2}, "`field_count` holds -2"},
      {{.grid_shape = {5, 4}}, "`grid_shape` is 5 x 4 x 1"},
      {{.grid_shape = {6, 0, 4}}, "`grid_shape` is 6 x 0 x 4"},
      {{.grid_shape = {0, 4}}, "`grid_shape` is 0 x 4 x 0"},
      {{.grid_shape = {1LL << 32, 1LL << 32}}, "divisor of the row count 48"},
      {{.block_size = 5}, "`block_size` is 5"},
      {{.grid_shape = {6, 4}, .block_size = 3}, "implies 2 row(s) per node"},
      {{.null_space_dimension = 49}, "`null_space_dimension` is 49"},
      {{.is_periodic = {0, 1}}, "`is_periodic` is set"},
      {{.local_grid_shape = {6, 4}}, "`grid_shape[0]` is 0"},
      {{.grid_shape = {6, 4}, .local_grid_start = {0, 1}, .local_grid_shape = {6, 4}},
       "`local_grid_start[1]` is 1"},
      {{.grid_shape = {6, 4}, .local_grid_shape = {3, 4}}, "implies 24 local rows"},
      {{.coordinate_dimension = 4}, "`coordinate_dimension` is 4"},
      {{.element_degree = -1}, "`element_degree` is -1"},
      {{.constraint_row_count = 49}, "`constraint_row_count` is 49"}};
  for (const auto& [context, expected_message] : cases)
    EXPECT_THAT(set_context(context), HasSubstr(expected_message));
  EXPECT_EQ(get_context(), config::ProblemContext());
}

TEST_F(ContextApi, AcceptsALargerGridOnlyIfItIsReduced) {
  EXPECT_NE(set_context({.grid_shape = {10, 10}}), "");
  EXPECT_EQ(set_context({.grid_shape = {10, 10}, .is_grid_reduced = 1}), "");
  EXPECT_TRUE(get_context().is_grid_reduced);
}

TEST_F(ContextApi, CppWrapperPassesEachMember) {
  matrix.set_context({{6, 4}, {false, true}, 2, 3, 4, 5, 1, 6, 7, 8, true, true, 0.5});
  EXPECT_EQ(get_context(), (config::ProblemContext{.grid_shape = {6, 4, 1},
                                                   .is_periodic = {false, true},
                                                   .block_size = 2,
                                                   .field_count = 3,
                                                   .null_space_dimension = 4,
                                                   .near_null_space_dimension = 5,
                                                   .coordinate_dimension = 1,
                                                   .mesh_level_count = 6,
                                                   .element_degree = 7,
                                                   .constraint_row_count = 8,
                                                   .primal_mass_ratio = 0.5,
                                                   .has_discrete_gradient = true,
                                                   .has_separate_preconditioning_matrix = true}));
  EXPECT_THROW(matrix.set_context({.primal_mass_ratio = 2}), Error);
  EXPECT_THROW(matrix.set_context({.block_size = 5}), Error);
}

TEST_F(ContextApi, CaptureKeepsTheContextCoordinatesAndOperator) {
  matrix.set_context({.grid_shape = {6, 4},
                      .is_periodic = {true},
                      .block_size = 2,
                      .coordinate_dimension = 2,
                      .mesh_level_count = 3,
                      .element_degree = 4,
                      .constraint_row_count = 24,
                      .has_separate_preconditioning_matrix = true,
                      .primal_mass_ratio = 0.25});
  const sparse::Matrix operator_entries = test::make_grid_matrix(12, 4, 0.5);
  const Matrix operator_matrix = test::make_view(operator_entries);
  std::vector<double> values(48);
  std::ranges::iota(values, 0);
  const test::TemporaryDirectory directory;
  const std::string output_directory = directory / "systems";
  const detail::UniqueHandle<solver_advisor_capture> capture(
      detail::call_for_result<solver_advisor_capture*>(solver_advisor_capture_create,
                                                       output_directory.c_str(), 1e9),
      solver_advisor_capture_destroy);
  ASSERT_EQ(
      detail::call_for_result<int>(solver_advisor_capture_offer, capture.get(), 48, 500, 0, 0), 1);
  const solver_advisor_system system{.size = sizeof system,
                                     .matrix = matrix.get(),
                                     .b = values.data(),
                                     .operator_matrix = operator_matrix.get(),
                                     .coordinates = values.data()};
  detail::check(solver_advisor_capture_save(capture.get(), &system));

  const std::filesystem::path path = *std::filesystem::directory_iterator(output_directory);
  EXPECT_EQ(Matrix::read(path).get()->context, get_context());
  const sparse::LinearSystem saved = io::read_system(path);
  EXPECT_EQ(saved.attachments.coordinates, values);
  EXPECT_EQ(test::to_dense(saved.matrix), test::to_dense(entries));
  EXPECT_EQ(test::to_dense(saved.get_operator()), test::to_dense(operator_entries));
}

}  // namespace
}  // namespace solver_advisor
