// Tests the KSP interface of -ksp_type advisor: settings, queries, and matrix and vector types.

#include <petscdmshell.h>
#include <petscts.h>

#include <array>
#include <cfenv>

#include "base/format.hpp"

#include "grid_problems.hpp"
#include "petsc/ksp_fixture.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using KspTest = AdvisorKspFixture;

std::string get_type_name(void* object) {
  const char* type = nullptr;
  check_petsc(PetscObjectGetType(static_cast<PetscObject>(object), &type));
  return type;
}

// Expects consecutive iteration numbers, and `norm` to equal the residual norm of the current
// iterate.
PetscErrorCode expect_true_residual(KSP ksp, PetscInt iteration, PetscReal norm, void* call_count) {
  VecHandle residual;
  PetscReal expected_norm = 0;
  check_petsc(KSPBuildResidual(ksp, nullptr, nullptr, residual.get_address()));
  check_petsc(VecNorm(residual.get(), NORM_2, &expected_norm));
  EXPECT_NEAR(norm, expected_norm, 1e-3 * expected_norm + 1e-11) << iteration;
  EXPECT_EQ(iteration, (*static_cast<PetscInt*>(call_count))++);
  return {};
}

TEST_F(KspTest, NumbersIterationsConsecutivelyAcrossAttempts) {
  create_system(make_grid_matrix(30, 30, 0.2));
  replay_decisions({"1 0 set_up gmres-jacobi", "1 7 set_up bcgs-jacobi", "1 12 set_up mumps-lu"});
  PetscInt call_count = 0;
  PetscInt history_length = 0;
  check_petsc(KSPMonitorSet(get_ksp(), expect_true_residual, &call_count, nullptr));
  check_petsc(KSPSetResidualHistory(get_ksp(), nullptr, 100, PETSC_TRUE));
  expect_solved();
  check_petsc(KSPGetResidualHistory(get_ksp(), nullptr, &history_length));
  EXPECT_EQ(get_iteration_count(), 13);
  EXPECT_EQ(call_count, 14);
  EXPECT_EQ(history_length, 14);
  EXPECT_THAT(capture_view(),
              ::testing::AllOf(HasSubstr("choice: mumps-lu"),
                               ::testing::ContainsRegex("why: [^\n]*(un|non)symmetric"),
                               HasSubstr("7 set_up bcgs-jacobi")));
}

TEST_F(KspTest, AppliesTheTolerancesIterationLimitAndInitialGuess) {
  create_system(make_grid_matrix(40, 40), "-advisor_iterative_only -ksp_max_it 3");
  EXPECT_EQ(solve_system(), KSP_DIVERGED_ITS);
  EXPECT_EQ(get_iteration_count(), 3);
  EXPECT_LT(compute_relative_residual(), 1);
  set_options("-ksp_max_it 500 -ksp_atol 1e-2 -ksp_initial_guess_nonzero");
  EXPECT_EQ(solve_system(), KSP_CONVERGED_ATOL);
  EXPECT_THAT(compute_relative_residual() * compute_norm(get_b()),
              ::testing::AllOf(::testing::Lt(1e-2), ::testing::Gt(1e-6)));
  EXPECT_EQ(solve_system(), KSP_CONVERGED_ATOL);
  EXPECT_EQ(get_iteration_count(), 0);
  set_options("-ksp_atol 0 -ksp_initial_guess_nonzero 0");
  check_petsc(VecSet(get_b(), 0));
  EXPECT_GT(solve_system(), 0);
  EXPECT_EQ(compute_norm(get_x()), 0);
}

TEST_F(KspTest, UsesTheApplicationsConvergenceTest) {
  create_system(make_grid_matrix(40, 40), "-advisor_iterative_only -ksp_rtol 0.1");
  const auto strict_test = [](KSP, PetscInt, PetscReal norm, KSPConvergedReason* reason, void*) {
    *reason = norm < 1e-9 ? KSP_CONVERGED_ATOL : KSP_CONVERGED_ITERATING;
    return PetscErrorCode{};
  };
  check_petsc(KSPSetConvergenceTest(get_ksp(), strict_test, nullptr, nullptr));
  EXPECT_EQ(solve_system(), KSP_CONVERGED_ATOL);
  EXPECT_LT(compute_relative_residual() * compute_norm(get_b()), 1e-9);
  set_options("-ksp_convergence_test skip -ksp_max_it 2");
  EXPECT_EQ(solve_system(), KSP_CONVERGED_ITS);
  EXPECT_EQ(get_iteration_count(), 2);
}

TEST_F(KspTest, PropagatesAMonitorError) {
  create_system(make_grid_matrix(20, 20), "-advisor_iterative_only");
  const auto failing_monitor = [](KSP, PetscInt iteration, PetscReal, void*) {
    PetscCheck(iteration < 2, PETSC_COMM_SELF, PETSC_ERR_USER, "the monitor failed");
    return PetscErrorCode{};
  };
  check_petsc(KSPMonitorSet(get_ksp(), failing_monitor, nullptr, nullptr));
  EXPECT_EQ(capture_petsc_error([&] { solve_system(); }), "the monitor failed");
}

TEST_F(KspTest, ReusesOneSetupForTransposedAndMultipleRightHandSides) {
  create_system(make_grid_matrix(30, 30, 0.6));
  expect_solved();
  check_petsc(KSPSolveTranspose(get_ksp(), get_b(), get_x()));
  EXPECT_LE(compute_relative_residual(MatMultTranspose), kTolerance);
  PetscInt row_count = 0;
  MatHandle right_hand_sides;
  MatHandle solutions;
  check_petsc(VecGetLocalSize(get_b(), &row_count));
  check_petsc(MatCreateDense(PETSC_COMM_WORLD, row_count, PETSC_DECIDE, PETSC_DETERMINE, 2, nullptr,
                             right_hand_sides.get_address()));
  check_petsc(MatSetRandom(right_hand_sides.get(), nullptr));
  check_petsc(
      MatDuplicate(right_hand_sides.get(), MAT_DO_NOT_COPY_VALUES, solutions.get_address()));
  check_petsc(KSPMatSolve(get_ksp(), right_hand_sides.get(), solutions.get()));
  check_petsc(MatGetColumnVector(right_hand_sides.get(), get_b(), 1));
  check_petsc(MatGetColumnVector(solutions.get(), get_x(), 1));
  EXPECT_LE(compute_relative_residual(), kTolerance);
  EXPECT_EQ(get_logged_candidates(Action::set_up).size(), 1);
}

TEST_F(KspTest, TracksValueChangesInBaijAndSbaijMatrices) {
  for (const char* type : {MATBAIJ, MATSBAIJ}) {
    for (const char* id :
         {"bcgs-jacobi", "cg-gamg", get_world_size() == 1 ? "bcgs-ilu1" : "bcgs-bjacobi-ilu0"}) {
      create_system(make_grid_matrix(20, 20), "", 2);
      MatHandle converted;
      check_petsc(MatSetOption(get_matrix(), MAT_SYMMETRIC, PETSC_TRUE));
      check_petsc(MatConvert(get_matrix(), type, MAT_INITIAL_MATRIX, converted.get_address()));
      check_petsc(KSPSetOperators(get_ksp(), converted.get(), converted.get()));
      replay_decisions({base::format("1 0 set_up {}", id), base::format("2 0 refresh {}", id)});
      expect_solved();
      const PetscInt initial_iteration_count = get_iteration_count();
      check_petsc(MatShift(converted.get(), 40));
      check_petsc(MatShift(get_matrix(), 40));
      expect_solved();
      EXPECT_LT(get_iteration_count(), initial_iteration_count) << type << id;
      EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre(id)) << type;
    }
  }
}

TEST_F(KspTest, SolvesAMatrixWithoutTheDiagonalOperation) {
  create_system(make_grid_matrix(12, 12));
  check_petsc(MatSetOperation(get_matrix(), MATOP_GET_DIAGONAL, nullptr));
  expect_solved();
}

TEST_F(KspTest, TracksNewBlocksInABaijMatrix) {
  create_system(make_grid_matrix(12, 10), "-advisor_config mumps-lu", 2);
  MatHandle converted;
  check_petsc(MatConvert(get_matrix(), MATBAIJ, MAT_INITIAL_MATRIX, converted.get_address()));
  check_petsc(KSPSetOperators(get_ksp(), converted.get(), converted.get()));
  expect_solved();
  const PetscInt row = 0;
  const std::array<PetscInt, 2> columns{3, 59};
  const std::vector<double> values(8, 0.1);
  Mat matrix = converted.get();
  check_petsc(MatSetOption(matrix, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  if (get_world_rank() == 0)
    check_petsc(MatSetValuesBlocked(matrix, 1, &row, 2, columns.data(), values.data(), ADD_VALUES));
  check_petsc(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  check_petsc(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  // Only the factorisation of an exact copy converges in one iteration.
  EXPECT_GT(solve_system(), 0);
  EXPECT_EQ(get_iteration_count(), 1);
  EXPECT_EQ(get_logged_candidates(Action::set_up).size(), 2);
}

TEST_F(KspTest, AdvisesOnASaddlePointUnderFloatingPointTraps) {
  // The primal rows sum to exactly zero, and the last row is a constraint.
  create_system(transform_entries(
      make_grid_matrix(12, 12),
      [](auto row, auto column, double value) { return row == 143 && column == 143 ? 0 : value; }));
  feenableexcept(FE_DIVBYZERO);
  const KSPConvergedReason reason = solve_system();
  fedisableexcept(FE_DIVBYZERO);
  EXPECT_GT(reason, 0);
}

TEST_F(KspTest, FactorsExactCopiesOfBaijAndSbaijMatrices) {
  for (const auto& [type, block_size] : {std::pair(MATBAIJ, 4), {MATSBAIJ, 1}, {MATSBAIJ, 3}}) {
    const double asymmetry = std::string_view(type) == MATBAIJ ? 0.3 : 0;
    create_system(transform_entries(make_grid_matrix(12, 10),
                                    [&](auto row, auto column, double value) {
                                      return row == column
                                                 ? 9
                                                 : value * (1 + 0.5 * std::sin(row * column) +
                                                            asymmetry * std::sin(row));
                                    }),
                  "-advisor_config mumps-lu", block_size);
    MatHandle converted;
    check_petsc(
        MatSetOption(get_matrix(), MAT_SYMMETRIC, asymmetry == 0 ? PETSC_TRUE : PETSC_FALSE));
    check_petsc(MatConvert(get_matrix(), type, MAT_INITIAL_MATRIX, converted.get_address()));
    check_petsc(KSPSetOperators(get_ksp(), converted.get(), converted.get()));
    for (int solve = 0; solve < 2; ++solve) {
      expect_solved();
      EXPECT_EQ(get_iteration_count(), 1) << type << block_size;
      for (Mat matrix : {converted.get(), get_matrix()}) check_petsc(MatScale(matrix, 3));
    }
  }
}

using Fields = std::array<worker::PetscHandle<IS, ISDestroy>, 2>;

// Field 0 gets the rows with a zero diagonal entry, and field 1 the others.
void split_by_zero_diagonal(Mat matrix, Fields& fields) {
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  check_petsc(MatGetOwnershipRange(matrix, &first_row, &end_row));
  check_petsc(MatFindZeroDiagonals(matrix, fields[0].get_address()));
  check_petsc(ISComplement(fields[0].get(), first_row, end_row, fields[1].get_address()));
}

TEST_F(KspTest, TracksValueChangesInANest) {
  create_system(bench::make_grid_problem("flow", 2, 8e3, 1).matrix);
  Fields fields;
  split_by_zero_diagonal(get_matrix(), fields);
  const std::array<IS, 2> index_sets{fields[1].get(), fields[0].get()};
  std::array<MatHandle, 3> blocks;
  for (std::size_t block = 0; block < blocks.size(); ++block)
    check_petsc(MatCreateSubMatrix(get_matrix(), index_sets[block / 2], index_sets[block % 2],
                                   MAT_INITIAL_MATRIX, blocks[block].get_address()));
  const std::array<Mat, 4> nest_blocks{blocks[0].get(), blocks[1].get(), blocks[2].get(), nullptr};
  MatHandle nest;
  check_petsc(MatCreateNest(PETSC_COMM_WORLD, 2, index_sets.data(), 2, index_sets.data(),
                            nest_blocks.data(), nest.get_address()));
  check_petsc(KSPSetOperators(get_ksp(), nest.get(), nest.get()));
  expect_solved();
  for (const MatHandle& block : blocks) check_petsc(MatScale(block.get(), 3));
  check_petsc(MatScale(get_matrix(), 3));
  expect_solved();
  EXPECT_THAT(read_log()[2].reason, HasSubstr("values have changed"));
  EXPECT_THAT(get_logged_candidates(Action::done), ::testing::Each(::testing::Ne("own")));
}

TEST_F(KspTest, PassesTheDmFieldsToAFieldSplit) {
  if (get_world_size() > 2) GTEST_SKIP() << "too slow with more ranks than cores";
  create_system(bench::make_grid_problem("flow", 2, 8e5, 1).matrix, "-ksp_max_it 2");
  static Fields fields;
  split_by_zero_diagonal(get_matrix(), fields);
  worker::PetscHandle<DM, DMDestroy> dm;
  check_petsc(DMShellCreate(PETSC_COMM_WORLD, dm.get_address()));
  check_petsc(DMShellSetCreateFieldDecomposition(
      dm.get(), [](DM, PetscInt* count, char***, IS** index_sets, DM**) {
        *count = 2;
        check_petsc(PetscMalloc1(2, index_sets));
        for (int field = 0; field < 2; ++field)
          check_petsc(PetscObjectReference(
              reinterpret_cast<PetscObject>((*index_sets)[field] = fields[field].get())));
        return PetscErrorCode{};
      }));
  check_petsc(PCSetDM(get_pc(), dm.get()));
  replay_decisions({"1 0 set_up gmres-schur"});
  EXPECT_EQ(solve_system(), KSP_DIVERGED_ITS);
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre("gmres-schur"));
  for (auto& field : fields) {
    PetscInt reference_count = 0;
    check_petsc(
        PetscObjectGetReference(reinterpret_cast<PetscObject>(field.get()), &reference_count));
    EXPECT_GT(reference_count, 1);
    check_petsc(ISDestroy(field.get_address()));
  }
}

// Updates the ghost entries of `input` first, as many application operators do.
PetscErrorCode multiply_in_shell(Mat shell, Vec input, Vec output) {
  Mat matrix = nullptr;
  Vec local = nullptr;
  check_petsc(VecGhostGetLocalForm(input, &local));
  if (local != nullptr) {
    check_petsc(VecGhostUpdateBegin(input, INSERT_VALUES, SCATTER_FORWARD));
    check_petsc(VecGhostUpdateEnd(input, INSERT_VALUES, SCATTER_FORWARD));
  }
  check_petsc(VecGhostRestoreLocalForm(input, &local));
  check_petsc(MatShellGetContext(shell, &matrix));
  return MatMult(matrix, input, output);
}

TEST_F(KspTest, SolvesWithAnOperatorThatIsNotItsPreconditioningMatrix) {
  create_system(make_grid_matrix(30, 30, 0.3));
  MatHandle symmetric;
  MatHandle shell;
  create_aij(PETSC_COMM_WORLD, make_grid_matrix(30, 30), 1, symmetric.get_address());
  create_shell(get_matrix(), get_matrix(), multiply_in_shell, shell.get_address());
  replay_decisions({"1 0 set_up cg-boomeramg-hmis", "2 0 set_up mumps-ldlt"});
  check_petsc(KSPSetOperators(get_ksp(), shell.get(), symmetric.get()));
  expect_solved();
  expect_solved();
  check_petsc(KSPSetOperators(get_ksp(), shell.get(), shell.get()));
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::done),
              ElementsAre("cg-boomeramg-hmis", "mumps-ldlt", "own"));
}

TEST_F(KspTest, LogsThatAMatrixFreeOperatorGetsNoAdvice) {
  create_system(make_grid_matrix(12, 12));
  MatHandle shell;
  create_shell(get_matrix(), get_matrix(), multiply_in_shell, shell.get_address());
  check_petsc(KSPSetOperators(get_ksp(), shell.get(), shell.get()));
  expect_solved();
  EXPECT_THAT(read_log().front().reason,
              ::testing::AllOf(HasSubstr("no advice"), HasSubstr("matrix-free (type shell)")));
}

TEST_F(KspTest, LogsThatADenseMatrixGetsNoAdvice) {
  create_system(make_grid_matrix(6, 6));
  MatHandle dense;
  check_petsc(MatConvert(get_matrix(), MATDENSE, MAT_INITIAL_MATRIX, dense.get_address()));
  check_petsc(KSPSetOperators(get_ksp(), dense.get(), dense.get()));
  expect_solved();
  EXPECT_THAT(read_log().front().reason,
              ::testing::ContainsRegex("no advice.*unsupported format .type (seq|mpi)dense"));
}

TEST_F(KspTest, LogsThatTheUsersPcGetsNoAdvice) {
  create_system(make_grid_matrix(12, 12), "-pc_type jacobi");
  expect_solved();
  EXPECT_THAT(read_log().front().reason, ::testing::ContainsRegex("no advice.*preconditioner"));
}

TEST_F(KspTest, PassesGhostedVectorsToAShellOperator) {
  create_system(make_grid_matrix(12, 12));
  PetscInt row_count = 0;
  VecHandle ghosted;
  MatHandle shell;
  const std::vector<PetscInt> ghosts(5000, 7);
  check_petsc(VecGetLocalSize(get_b(), &row_count));
  check_petsc(VecCreateGhost(PETSC_COMM_WORLD, row_count, PETSC_DETERMINE, 5000, ghosts.data(),
                             ghosted.get_address()));
  create_shell(get_matrix(), get_matrix(), multiply_in_shell, shell.get_address());
  check_petsc(KSPSetOperators(get_ksp(), shell.get(), get_matrix()));
  check_petsc(KSPSolve(get_ksp(), get_b(), ghosted.get()));
  check_petsc(VecCopy(ghosted.get(), get_x()));
  EXPECT_LE(compute_relative_residual(), kTolerance);
}

TEST_F(KspTest, CopiesTheNearNullSpaceToTheAijMatrix) {
  create_system(make_grid_matrix(30, 30));
  worker::PetscHandle<MatNullSpace, MatNullSpaceDestroy> null_space;
  MatHandle converted;
  check_petsc(
      MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, null_space.get_address()));
  check_petsc(MatConvert(get_matrix(), MATBAIJ, MAT_INITIAL_MATRIX, converted.get_address()));
  check_petsc(MatSetNearNullSpace(converted.get(), null_space.get()));
  check_petsc(KSPSetOperators(get_ksp(), converted.get(), converted.get()));
  replay_decisions({"1 0 set_up cg-gamg"});
  expect_solved();
  EXPECT_THAT(capture_view(),
              ::testing::ContainsRegex(
                  "type: (seq|mpi)aij\n[^\n]*\n[^\n]*\n[^\n]*\n *has attached near null space"));
}

TEST_F(KspTest, UsesTheUsersPreconditioner) {
  create_system(make_grid_matrix(20, 20), "-pc_type jacobi");
  expect_solved();
  EXPECT_THAT(capture_view(), ::testing::AllOf(HasSubstr("the application's"),
                                               HasSubstr("type: cg"), HasSubstr("type: jacobi")));
  update_matrix(make_grid_matrix(20, 20, 0.5));
  expect_solved();
  EXPECT_THAT(capture_view(), HasSubstr("type: fgmres"));

  create_system(make_grid_matrix(20, 20));
  expect_solved();
  check_petsc(PCSetType(get_pc(), PCSOR));
  expect_solved();
  EXPECT_EQ(get_type_name(get_pc()), "sor");
  EXPECT_THAT(capture_view(), HasSubstr("done own"));

  create_system(make_grid_matrix(20, 20, 0.3),
                "-pc_hypre_type boomeramg -pc_hypre_boomeramg_strong_threshold 0.77");
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::done), ElementsAre(HasSubstr("boomeramg")));
  EXPECT_THAT(capture_view(), HasSubstr("0.77"));
}

TEST_F(KspTest, RestoresTheDefaultKspOrPcForAnotherNormOrKspType) {
  create_system(make_grid_matrix(20, 20), "-ksp_norm_type preconditioned");
  EXPECT_GT(solve_system(), 0);
  EXPECT_EQ(get_type_name(get_ksp()), "gmres");
  create_system(make_grid_matrix(20, 20));
  expect_solved();
  check_petsc(KSPSetType(get_ksp(), KSPBCGS));
  EXPECT_GT(solve_system(), 0);
  EXPECT_EQ(get_type_name(get_pc()), get_world_size() == 1 ? "ilu" : "bjacobi");
}

TEST_F(KspTest, SolvesInsideFieldSplitAndBlockJacobi) {
  create_system(make_grid_matrix(20, 20),
                "-ksp_type fgmres -pc_type fieldsplit -fieldsplit_ksp_type advisor", 2);
  expect_solved();
  EXPECT_THAT(capture_view(), HasSubstr("fieldsplit_1_ksp1"));
  create_system(make_grid_matrix(20, 20),
                "-ksp_type fgmres -pc_type bjacobi -sub_ksp_type advisor");
  expect_solved();
}

TEST_F(KspTest, SolvesOnSubcommunicators) {
  MPI_Comm half_comm = MPI_COMM_NULL;
  MPI_Comm_split(PETSC_COMM_WORLD, get_world_rank() % 2, 0, &half_comm);
  create_system(make_grid_matrix(20 + get_world_rank() % 2, 20, 0.4 * (get_world_rank() % 2)), "",
                1, half_comm);
  expect_solved();
  MPI_Barrier(PETSC_COMM_WORLD);
  EXPECT_EQ(std::filesystem::exists(get_log_path() + ".1"), get_world_size() > 1);
  create_system(make_grid_matrix(4, 4));
  MPI_Comm_free(&half_comm);
}

// Defines u' = -A u - u^3. The initial time step is too large, so that TS rejects steps.
struct ReactionDiffusion {
  Mat diffusion;

  static PetscErrorCode compute_rhs(TS /*ts*/, PetscReal /*time*/, Vec u, Vec rate, void* self) {
    VecHandle power;
    check_petsc(VecDuplicate(u, power.get_address()));
    check_petsc(VecCopy(u, power.get()));
    check_petsc(VecPow(power.get(), 3));
    check_petsc(MatMultAdd(static_cast<ReactionDiffusion*>(self)->diffusion, u, power.get(), rate));
    return VecScale(rate, -1);
  }

  static PetscErrorCode compute_jacobian(TS /*ts*/, PetscReal /*time*/, Vec u, Mat operator_matrix,
                                         Mat matrix, void* self) {
    VecHandle derivative;
    check_petsc(VecDuplicate(u, derivative.get_address()));
    check_petsc(VecPointwiseMult(derivative.get(), u, u));
    check_petsc(VecScale(derivative.get(), 3));
    check_petsc(
        MatCopy(static_cast<ReactionDiffusion*>(self)->diffusion, matrix, SAME_NONZERO_PATTERN));
    check_petsc(MatDiagonalSet(matrix, derivative.get(), ADD_VALUES));
    check_petsc(MatScale(matrix, -1));
    check_petsc(MatAssemblyBegin(operator_matrix, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(operator_matrix, MAT_FINAL_ASSEMBLY);
  }

  // Returns the number of rejected steps.
  PetscInt integrate_ode(Vec u, const std::string& options) {
    worker::PetscHandle<TS, TSDestroy> ts;
    MatHandle matrix;
    PetscInt rejection_count = 0;
    check_petsc(PetscOptionsClear(nullptr));
    check_petsc(PetscOptionsInsertString(
        nullptr, ("-ts_type bdf -ts_dt 0.5 -ts_max_time 0.5 -ts_exact_final_time matchstep "
                  "-ts_rtol 1e-2 -ts_atol 1e-2 -ts_max_reject 50 -ts_max_snes_failures -1 " +
                  options)
                     .c_str()));
    check_petsc(MatDuplicate(diffusion, MAT_COPY_VALUES, matrix.get_address()));
    check_petsc(TSCreate(PETSC_COMM_WORLD, ts.get_address()));
    check_petsc(TSSetRHSFunction(ts.get(), nullptr, compute_rhs, this));
    check_petsc(TSSetRHSJacobian(ts.get(), matrix.get(), matrix.get(), compute_jacobian, this));
    check_petsc(TSSetFromOptions(ts.get()));
    check_petsc(VecSet(u, 3));
    check_petsc(TSSolve(ts.get(), u));
    check_petsc(TSGetStepRejections(ts.get(), &rejection_count));
    return rejection_count;
  }
};

TEST_F(KspTest, MatchesTheDefaultSolverInTimeStepping) {
  create_system(make_grid_matrix(16, 16, 0.2));
  ReactionDiffusion reaction{get_matrix()};
  reaction.integrate_ode(get_b(), "-ksp_rtol 1e-10");
  for (const char* variant : {"", "-snes_ksp_ew", "-snes_mf_operator -ksp_rtol 1e-10", "-snes_mf",
                              "-snes_lag_preconditioner 3", "-snes_type newtontr"}) {
    SCOPED_TRACE(variant);
    EXPECT_GT(
        reaction.integrate_ode(
            get_x(), base::format("-ksp_type advisor -ksp_error_if_not_converged {}", variant)),
        0);
    check_petsc(VecAXPY(get_x(), -1, get_b()));
    EXPECT_LT(compute_norm(get_x()), 1e-4 * compute_norm(get_b())) << variant;
  }
}

}  // namespace
}  // namespace solver_advisor::test
