// Tests that -ksp_type advisor preserves the behaviour that applications expect of PETSc's default.

#include <malloc.h>
#include <sys/resource.h>

#include <array>
#include <fstream>
#include <numbers>

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "config/catalogue.hpp"
#include "petsc/ksp_fixture.hpp"
#include "support/model_problems.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using DropInTest = AdvisorKspFixture;

PetscErrorCode expect_true_norm(KSP ksp, PetscInt iteration, PetscReal norm, void* tolerance) {
  VecHandle residual;
  PetscReal expected = 0;
  check_petsc(KSPBuildResidual(ksp, nullptr, nullptr, residual.get_address()));
  check_petsc(VecNorm(residual.get(), NORM_2, &expected));
  EXPECT_NEAR(norm, expected, 1e-3 * expected + *static_cast<double*>(tolerance)) << iteration;
  return {};
}

TEST_F(DropInTest, PassesTheUnweightedResidualOfAPenaltySystemToMonitors) {
  const GridOptions grid{.boundary = Boundary::penalty, .penalty = 1e8};
  for (const char* options : {"-advisor_iterative_only", "-pc_type jacobi"}) {
    create_system(assemble_grids({grid}), options);
    set_exact_solution(make_smooth_solution(grid, 1, 1));
    double absolute_tolerance = 1e-6;
    check_petsc(KSPMonitorSet(get_ksp(), expect_true_norm, &absolute_tolerance, nullptr));
    expect_solved();
    EXPECT_LT(compute_max_error(), 1e-7);
  }
}

TEST_F(DropInTest, MatchesTheIterationCountOfCgOrFgmresOnAWellScaledSystem) {
  const auto count_iterations = [&](const GridOptions& grid, const std::string& options) {
    create_system(assemble_grids({grid}), "-pc_type jacobi " + options);
    set_exact_solution(make_smooth_solution(grid, 1, 1));
    expect_solved();
    return get_iteration_count();
  };
  EXPECT_EQ(count_iterations({}, ""),
            count_iterations({}, "-ksp_type cg -ksp_norm_type unpreconditioned"));
  for (const double coefficient : {1.0, 0.25}) {
    const GridOptions grid{.boundary = Boundary::identity_rows, .coefficient = coefficient};
    EXPECT_EQ(count_iterations(grid, ""), count_iterations(grid, "-ksp_type fgmres"));
  }
}

TEST_F(DropInTest, ReportsAFailureInAnyColumnOfAMatSolve) {
  for (const char* options : {"", "-ksp_matsolve_batch_size 1"}) {
    create_system(assemble_grids({{.boundary = Boundary::neumann}}), options);
    PetscInt row_count = 0;
    MatHandle columns;
    MatHandle solutions;
    Vec first_column = nullptr;
    check_petsc(VecGetLocalSize(get_b(), &row_count));
    check_petsc(MatCreateDense(PETSC_COMM_WORLD, row_count, PETSC_DECIDE, PETSC_DETERMINE, 3,
                               nullptr, columns.get_address()));
    check_petsc(MatAssemblyBegin(columns.get(), MAT_FINAL_ASSEMBLY));
    check_petsc(MatAssemblyEnd(columns.get(), MAT_FINAL_ASSEMBLY));
    check_petsc(MatDuplicate(columns.get(), MAT_DO_NOT_COPY_VALUES, solutions.get_address()));
    for (const double value : {1.0, 0.0}) {
      check_petsc(MatDenseGetColumnVecWrite(columns.get(), 0, &first_column));
      check_petsc(VecSet(first_column, value));
      check_petsc(MatDenseRestoreColumnVecWrite(columns.get(), 0, &first_column));
      check_petsc(KSPMatSolve(get_ksp(), columns.get(), solutions.get()));
      EXPECT_EQ(get_reason() < 0, value != 0) << options;
    }
  }
}

TEST_F(DropInTest, ChangesTheMethodWhenTheMatrixBecomesNonsymmetric) {
  const char* const id = get_world_size() == 1 ? "cg-icc0" : "cg-bjacobi-icc0";
  for (const PetscBool reuses_pc : {PETSC_FALSE, PETSC_TRUE}) {
    create_system(assemble_grids({{}}));
    replay_decisions({base::format("1 0 set_up {}", id), base::format("1 1000 done {}", id)});
    expect_solved();
    check_petsc(KSPSetReusePreconditioner(get_ksp(), reuses_pc));
    update_matrix(assemble_grids({{.convection = reuses_pc == PETSC_TRUE ? 0.3 : 1000}}));
    expect_solved();
    EXPECT_THAT(get_logged_candidates(Action::refresh), ElementsAre());
    EXPECT_EQ(read_log().back().candidate == id, reuses_pc == PETSC_TRUE);
    EXPECT_LT(get_iteration_count(), 150);
  }
}

TEST_F(DropInTest, RecommendsOnlyBoundedFactorShifts) {
  create_system(assemble_grids({{}}));
  solver_advisor_ranking* ranking = nullptr;
  std::int64_t count = 0;
  int icc_count = 0;
  check_petsc(solver_advisor_petsc_recommend(get_matrix(), nullptr, nullptr, &ranking));
  ASSERT_EQ(solver_advisor_ranking_count(ranking, &count), SOLVER_ADVISOR_OK);
  for (std::int64_t index = 0; index < count; ++index) {
    const char* options = nullptr;
    ASSERT_EQ(solver_advisor_ranking_options(ranking, index, &options), SOLVER_ADVISOR_OK);
    EXPECT_THAT(options, Not(HasSubstr("positive_definite")));
    if (!std::string_view(options).contains("pc_type icc")) continue;
    icc_count += 1;
    EXPECT_THAT(options, HasSubstr("pc_factor_shift_type nonzero"));
  }
  EXPECT_GT(icc_count, 0);
  solver_advisor_ranking_destroy(ranking);
}

// PETSc raises DIVERGED_ITS only if its nesting counter indicates the outermost solve.
void expect_other_solver_raises(Mat matrix, Vec b, Vec x) {
  KspHandle other_ksp;
  check_petsc(KSPCreate(PETSC_COMM_WORLD, other_ksp.get_address()));
  check_petsc(KSPSetOperators(other_ksp.get(), matrix, matrix));
  check_petsc(KSPSetTolerances(other_ksp.get(), 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 1));
  check_petsc(KSPSetErrorIfNotConverged(other_ksp.get(), PETSC_TRUE));
  EXPECT_THAT(capture_petsc_error([&] { check_petsc(KSPSolve(other_ksp.get(), b, x)); }),
              HasSubstr("DIVERGED_ITS"));
}

using IsolatedProcessTest = AdvisorKspFixture;

// The final error unbalances the counter, so this test needs a separate process.
TEST_F(IsolatedProcessTest, LeavesPetscsNestingCounterBalanced) {
  for (const char* id : {"gmres-boomeramg-hmis", "bcgs-ssor"}) {
    create_system(assemble_grids({{.convection = 1}}));
    replay_decisions({base::format("1 0 set_up {}", id)});
    expect_solved();
    check_petsc(KSPSolveTranspose(get_ksp(), get_b(), get_x()));
    EXPECT_LE(compute_relative_residual(MatMultTranspose), kTolerance) << id;
    create_system(assemble_grids({{.convection = 1}}));
    replay_decisions({base::format("1 0 set_up {}", id)});
    check_petsc(KSPSolveTranspose(get_ksp(), get_b(), get_x()));
    EXPECT_LE(compute_relative_residual(MatMultTranspose), kTolerance) << id;
  }
  create_system(assemble_grids({{.shift = -1}}),
                "-advisor_structure definite -mat_cholmod_factor supernodal "
                "-redundant_mat_cholmod_factor supernodal");
  replay_decisions({get_world_size() == 1 ? "1 0 set_up cholmod" : "1 0 set_up redundant-cholmod"});
  expect_solved();
  EXPECT_GT(get_logged_candidates(Action::set_up).size(), 1);
  expect_other_solver_raises(get_matrix(), get_b(), get_x());
}

double read_status_number(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key))
      return base::parse_number<double>(base::split_string(line)[1]).value();
  }
  return base::kUnknown;
}

// This test needs a process in which OpenBLAS has no buffer yet and OpenMP has no threads.
TEST_F(IsolatedProcessTest, SolvesWhenTheAddressSpaceLimitExcludesTheOpenBlasBuffer) {
  if (get_world_size() > 1) GTEST_SKIP() << "MPI maps additional memory";
  create_system(assemble_grids({{.side_length = 14, .dimension = 3}}));
  replay_decisions({"1 0 set_up cholmod"});
  rlimit original_limit{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &original_limit), 0);
  const rlimit reduced_limit{static_cast<rlim_t>(1024 * read_status_number("VmSize:") + 90e6),
                             original_limit.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &reduced_limit), 0);
  expect_solved();
  ASSERT_EQ(setrlimit(RLIMIT_AS, &original_limit), 0);

  const double thread_count = read_status_number("Threads:");
  create_system(assemble_grids({{.side_length = 14, .dimension = 3}}));
  replay_decisions({"1 0 set_up cholmod"});
  expect_solved();
  EXPECT_EQ(read_log().back().candidate, "cholmod");
  EXPECT_EQ(read_status_number("Threads:"), thread_count);
}

TEST_F(DropInTest, DoesNotLeakWhenCholmodFails) {
  if (get_world_size() > 1) GTEST_SKIP() << "MPI caches memory";
  const sparse::Matrix indefinite = assemble_grids({{.side_length = 60, .shift = -1}});
  const auto measure_heap_bytes = [&] {
    create_system(indefinite, "-advisor_structure definite -mat_cholmod_factor supernodal");
    replay_decisions({"1 0 set_up cholmod"});
    expect_solved();
    EXPECT_NE(read_log().back().candidate, "cholmod");
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
  };
  measure_heap_bytes();
  const double initial_bytes = measure_heap_bytes();
  // The copy of the triangle that PETSc would leak is 140 kB.
  EXPECT_LT(measure_heap_bytes() - initial_bytes, 50e3);
}

struct FailingOperator {
  Mat matrix;
  int remaining_call_count;

  static PetscErrorCode apply_operator(Mat shell, Vec input, Vec output) {
    FailingOperator* self = nullptr;
    PetscCall(MatShellGetContext(shell, static_cast<void*>(&self)));
    PetscCheck(--self->remaining_call_count != 0, PETSC_COMM_WORLD, PETSC_ERR_USER,
               "the operator failed");
    return MatMult(self->matrix, input, output);
  }
};

TEST_F(DropInTest, PropagatesAnOperatorErrorFromAnyMatMult) {
  for (const char* id : {"cg-jacobi", "cg-gamg"}) {
    for (int failing_call = 1; failing_call <= 10; ++failing_call) {
      create_system(assemble_grids({{}}));
      FailingOperator failing{get_matrix(), failing_call};
      MatHandle shell;
      create_shell(get_matrix(), &failing, FailingOperator::apply_operator, shell.get_address());
      check_petsc(KSPSetOperators(get_ksp(), shell.get(), get_matrix()));
      replay_decisions({base::format("1 0 set_up {}", id)});
      EXPECT_EQ(capture_petsc_error([&] { solve_system(); }), "the operator failed")
          << id << failing_call;
    }
  }
}

// The next two functions fail on a vector that is not a VECNEST.
PetscErrorCode multiply_nested(Mat shell, Vec input, Vec output) {
  Mat nest = nullptr;
  Vec subvector = nullptr;
  PetscCall(MatShellGetContext(shell, static_cast<void*>(&nest)));
  PetscCall(VecNestGetSubVec(input, 0, &subvector));
  PetscCall(VecNestGetSubVec(output, 0, &subvector));
  return MatMult(nest, input, output);
}

PetscErrorCode copy_nested(PC /*pc*/, Vec input, Vec output) {
  Vec subvector = nullptr;
  PetscCall(VecNestGetSubVec(input, 0, &subvector));
  PetscCall(VecNestGetSubVec(output, 0, &subvector));
  return VecCopy(input, output);
}

TEST_F(DropInTest, PassesNestedVectorsToCallbacksAndTheNullSpace) {
  enum class Variant { nest, shell_operator, shell_pc };
  for (const Variant variant : {Variant::nest, Variant::shell_operator, Variant::shell_pc}) {
    create_system(assemble_grids({{.boundary = Boundary::neumann}}), "-advisor_iterative_only");
    const std::array<Mat, 4> blocks{get_matrix(), nullptr, nullptr, get_matrix()};
    MatHandle nest;
    MatHandle shell;
    check_petsc(
        MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, blocks.data(), nest.get_address()));
    create_shell(nest.get(), nest.get(), multiply_nested, shell.get_address());
    std::array<Vec, 2> subvectors{get_b(), get_b()};
    VecHandle nested_b;
    VecHandle nested_x;
    VecHandle constant;
    check_petsc(
        VecCreateNest(PETSC_COMM_WORLD, 2, nullptr, subvectors.data(), nested_b.get_address()));
    check_petsc(VecDuplicate(nested_b.get(), nested_x.get_address()));
    check_petsc(VecDuplicate(nested_b.get(), constant.get_address()));
    check_petsc(VecSet(constant.get(), 1 / std::sqrt(800.0)));
    worker::PetscHandle<MatNullSpace, MatNullSpaceDestroy> null_space;
    check_petsc(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, constant.get_address(),
                                   null_space.get_address()));
    Mat operator_matrix = variant == Variant::shell_operator ? shell.get() : nest.get();
    check_petsc(MatSetNullSpace(operator_matrix, null_space.get()));
    check_petsc(KSPSetOperators(get_ksp(), operator_matrix, nest.get()));
    if (variant == Variant::shell_pc) {
      check_petsc(PCSetType(get_pc(), PCSHELL));
      check_petsc(PCShellSetApply(get_pc(), copy_nested));
    }
    double absolute_tolerance = 1e-11;
    check_petsc(KSPMonitorSet(get_ksp(), expect_true_norm, &absolute_tolerance, nullptr));
    check_petsc(KSPSolve(get_ksp(), nested_b.get(), nested_x.get()));
    check_petsc(VecNestGetSubVec(nested_x.get(), 1, subvectors.data()));
    check_petsc(VecCopy(subvectors.front(), get_x()));
    EXPECT_GT(get_reason(), 0);
    EXPECT_LE(compute_relative_residual(), 2 * kTolerance);
  }
}

TEST_F(DropInTest, AppliesTheActivePreconditionerForPcApply) {
  create_system(assemble_grids({{}}));
  replay_decisions({"1 0 set_up mumps-lu"});
  check_petsc(KSPSetUp(get_ksp()));
  check_petsc(PCApply(get_pc(), get_b(), get_x()));
  // Before the first solve, PCApply() uses PETSc's default incomplete factorisation.
  EXPECT_THAT(compute_relative_residual(),
              ::testing::AllOf(::testing::Gt(1e-3), ::testing::Lt(0.9)));
  expect_solved();
  check_petsc(VecSet(get_x(), 0));
  check_petsc(PCApply(get_pc(), get_b(), get_x()));
  EXPECT_LT(compute_relative_residual(), 1e-13);
}

TEST_F(DropInTest, EstimatesTheSingularValuesOfTheActiveSolver) {
  // The extreme eigenvalues of the Jacobi-scaled 20 x 20 Laplacian are gap and 2 - gap.
  const double gap = 1 - std::cos(std::numbers::pi / 21);
  for (const char* id : {"cg-jacobi", "bcgs-jacobi"}) {
    create_system(assemble_grids({{}}), "-ksp_gmres_restart 200");
    replay_decisions({base::format("1 0 set_up {}", id), base::format("1 1000 done {}", id)});
    check_petsc(KSPSetComputeSingularValues(get_ksp(), PETSC_TRUE));
    expect_solved();
    PetscReal max_value = 0;
    PetscReal min_value = 0;
    check_petsc(KSPComputeExtremeSingularValues(get_ksp(), &max_value, &min_value));
    EXPECT_NEAR(max_value, 2 - gap, 0.02) << id;
    EXPECT_NEAR(min_value, gap, 0.001) << id;
  }
}

TEST_F(DropInTest, KeepsSettingsFromFunctionCalls) {
  create_system(assemble_grids({{.convection = 1}}));
  PC factor = get_pc();
  if (get_world_size() > 1) {
    KSP* blocks = nullptr;
    check_petsc(KSPSetUp(get_ksp()));
    check_petsc(PCBJacobiGetSubKSP(get_pc(), nullptr, nullptr, &blocks));
    check_petsc(KSPGetPC(blocks[0], &factor));
  }
  check_petsc(PCFactorSetLevels(factor, 5));
  check_petsc(KSPGMRESSetRestart(get_ksp(), 77));
  expect_solved();
  EXPECT_THAT(capture_view(),
              ::testing::AllOf(HasSubstr("5 levels of fill"), HasSubstr("restart=77")));
}

TEST_F(DropInTest, KeepsFillLevelsThatAreSetAfterASolve) {
  if (get_world_size() > 1) GTEST_SKIP() << "the parallel default is not a factorisation";
  create_system(assemble_grids({{.convection = 1}}));
  expect_solved();
  check_petsc(PCFactorSetLevels(get_pc(), 5));
  expect_solved();
  EXPECT_THAT(capture_view(), HasSubstr("5 levels of fill"));
}

TEST_F(DropInTest, RestoresTheDefaultPcForADenseMatrix) {
  create_system(assemble_grids({{.side_length = 10, .convection = 1}}));
  expect_solved();
  MatHandle dense;
  check_petsc(MatConvert(get_matrix(), MATDENSE, MAT_INITIAL_MATRIX, dense.get_address()));
  check_petsc(KSPSetOperators(get_ksp(), dense.get(), dense.get()));
  expect_solved();
  EXPECT_EQ(get_iteration_count() == 1, get_world_size() == 1);
}

TEST_F(DropInTest, DetectsNonsymmetryDespitePenaltyRows) {
  create_system(assemble_grids({{.boundary = Boundary::penalty, .convection = 2}}), "-pc_type sor");
  expect_solved();
  EXPECT_LT(compute_max_error(), 1e-6);
  EXPECT_LT(get_iteration_count(), 100);
}

TEST_F(DropInTest, DoesNotStopAtAtolBecauseOfSmallCoefficients) {
  const GridOptions grid{.boundary = Boundary::identity_rows, .coefficient = 1e-12};
  create_system(assemble_grids({grid}), "-ksp_atol 1e-8");
  set_exact_solution(make_smooth_solution(grid, 0, 1));
  EXPECT_GT(solve_system(), 0);
  EXPECT_LT(compute_max_error(), 1e-6);
}

TEST_F(DropInTest, AcceptsANegativeAbsoluteTolerance) {
  create_system(assemble_grids({{}}), "-ksp_atol -1");
  expect_solved();
}

TEST_F(DropInTest, RejectsAnUnknownExcludedCandidate) {
  EXPECT_THAT(capture_petsc_error([&] {
                create_system(assemble_grids({{}}), "-advisor_exclude CG-ICC0,bcgs-ilu9");
              }),
              HasSubstr("no candidate 'bcgs-ilu9'"));
}

TEST_F(DropInTest, AdvisesOnAParallelMatrixTypeOnOneRank) {
  if (get_world_size() > 1) GTEST_SKIP() << "this case needs one rank";
  MatHandle parallel;
  check_petsc(MatCreate(PETSC_COMM_WORLD, parallel.get_address()));
  check_petsc(MatSetSizes(parallel.get(), 400, 400, 400, 400));
  check_petsc(MatSetType(parallel.get(), MATMPIAIJ));
  check_petsc(MatMPIAIJSetPreallocation(parallel.get(), 5, nullptr, 0, nullptr));
  set_entries(parallel.get(), assemble_grids({{}}));
  for (const char* id : {"cg-icc0", "cholmod", "cg-gamg", "cg-boomeramg-hmis"}) {
    create_system(assemble_grids({{}}));
    check_petsc(KSPSetOperators(get_ksp(), parallel.get(), parallel.get()));
    check_petsc(PCSetType(get_pc(), PCBJACOBI));
    replay_decisions({base::format("1 0 set_up {}", id)});
    expect_solved();
    EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre(id));
  }
  KspHandle configured;
  check_petsc(KSPCreate(PETSC_COMM_WORLD, configured.get_address()));
  for (int repeat = 0; repeat < 2; ++repeat) {
    check_petsc(solver_advisor_petsc_configure(configured.get(), parallel.get(), nullptr));
    check_petsc(KSPSolve(configured.get(), get_b(), get_x()));
    EXPECT_LE(compute_relative_residual(), 1e-5);
  }
}

TEST_F(DropInTest, UsesNativeFactorisationsOnRequest) {
  if (get_world_size() > 1) GTEST_SKIP() << "PETSc's factorisations are sequential";
  create_system(assemble_grids({{}}), "-pc_factor_mat_solver_type petsc");
  expect_solved();
  EXPECT_NE(read_log().back().candidate, "own");
  EXPECT_THAT(capture_view(), HasSubstr("factorization: petsc"));
}

TEST_F(DropInTest, ReducesTheResidualInOneIteration) {
  create_system(assemble_grids({{.side_length = 60}}), "-ksp_max_it 1");
  replay_decisions({"1 0 set_up cg-ssor"});
  check_petsc(VecSet(get_b(), 1));
  EXPECT_EQ(solve_system(), KSP_DIVERGED_ITS);
  EXPECT_LT(compute_relative_residual(), 0.995);

  create_system(assemble_grids({{.side_length = 30}}),
                "-ksp_type fgmres -pc_type ksp -ksp_ksp_type advisor -ksp_ksp_max_it 1 "
                "-ksp_advisor_iterative_only");
  check_petsc(VecSet(get_b(), 1));
  expect_solved();
}

TEST_F(DropInTest, ReplacesTheApplicationsPcOnlyIfItStagnates) {
  if (get_world_size() > 2) GTEST_SKIP() << "too slow with more ranks than cores";
  // Restarted GMRES makes no progress on a cyclic shift.
  std::vector<sparse::Triplet> entries;
  entries.reserve(100);
  for (int row = 0; row < 100; ++row) entries.push_back({row, (row + 1) % 100, 1});
  create_system(sparse::assemble_matrix(100, 100, entries), "-pc_type none");
  std::vector<double> unit_vector(100);
  unit_vector.front() = 1;
  set_exact_solution(unit_vector);
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre("own", Not("own")));
}

TEST_F(DropInTest, SkipsSetupsWithQuadraticCostOnADenseRow) {
  if (get_world_size() > 1) GTEST_SKIP() << "the candidates are sequential";
  // Row 0 and column 0 are dense, as with a constraint on the mean.
  constexpr int kSide = 150;
  std::vector<sparse::Triplet> entries;
  for (int row = 0; row < kSide * kSide; ++row) {
    append_grid_row({.side_length = kSide, .convection = 0.5, .shift = 4}, row, 0, entries);
    entries.insert(entries.end(), {{0, row, 1e-5}, {row, 0, 1e-5}});
  }
  std::string excluded_ids;
  for (const config::CatalogueEntry& candidate : config::get_built_in_catalogue()) {
    const bool is_kept = candidate.id == "bcgs-ilu0" || candidate.id == "gmres-gamg" ||
                         candidate.id == "gmres-boomeramg";
    if (!is_kept) excluded_ids += candidate.id + ",";
  }
  create_system(sparse::assemble_matrix(1L * kSide * kSide, 1L * kSide * kSide, entries),
                "-advisor_exclude " + excluded_ids);
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre("gmres-boomeramg"));
}

TEST_F(DropInTest, SkipsAFactorisationWhoseSymbolicSizeExceedsTheMemoryLimit) {
  if (get_world_size() > 2) GTEST_SKIP() << "too slow with more ranks than cores";
  // The factors have about 25 million entries.
  create_system(assemble_random_matrix(8000, 8), "-advisor_memory_limit 1e8");
  replay_decisions({"1 0 set_up mumps-lu"});
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::skip), ElementsAre("mumps-lu"));
}

}  // namespace
}  // namespace solver_advisor::test
