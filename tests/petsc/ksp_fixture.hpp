#pragma once

#include <solver_advisor/petsc.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "base/text.hpp"
#include "petsc/petsc_system.hpp"
#include "solve/decision_log.hpp"
#include "support/support.hpp"

namespace solver_advisor::test {

using worker::check_petsc;
using MatHandle = worker::PetscHandle<Mat, MatDestroy>;
using KspHandle = worker::PetscHandle<KSP, KSPDestroy>;
using VecHandle = worker::PetscHandle<Vec, VecDestroy>;
using DmHandle = worker::PetscHandle<DM, DMDestroy>;

inline int get_world_size() {
  int rank_count = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &rank_count);
  return rank_count;
}

inline int get_world_rank() {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  return rank;
}

inline void set_entries(Mat matrix, const sparse::Matrix& entries) {
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  check_petsc(MatGetOwnershipRange(matrix, &first_row, &end_row));
  sparse::for_each_entry(entries, [&](auto row, auto column, double value) {
    if (row >= first_row && row < end_row)
      check_petsc(MatSetValue(matrix, row, column, value, INSERT_VALUES));
  });
  check_petsc(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  check_petsc(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

// With three or more ranks, rank 1 has no rows.
inline void create_aij(MPI_Comm comm, const sparse::Matrix& entries, PetscInt block_size,
                       Mat* matrix) {
  int rank = 0;
  int rank_count = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &rank_count);
  const auto get_first_row = [&](int owner_rank) {
    const int empty_rank_count = rank_count > 2 ? 1 : 0;
    return entries.get_row_count() / block_size *
           (owner_rank - (owner_rank > 1 ? empty_rank_count : 0)) /
           (rank_count - empty_rank_count) * block_size;
  };
  const auto local_row_count = static_cast<PetscInt>(get_first_row(rank + 1) - get_first_row(rank));
  check_petsc(MatCreate(comm, matrix));
  check_petsc(
      MatSetSizes(*matrix, local_row_count, local_row_count, PETSC_DETERMINE, PETSC_DETERMINE));
  check_petsc(MatSetBlockSize(*matrix, block_size));
  check_petsc(MatSetType(*matrix, MATAIJ));
  check_petsc(MatSeqAIJSetPreallocation(*matrix, 40, nullptr));
  check_petsc(MatMPIAIJSetPreallocation(*matrix, 40, nullptr, 40, nullptr));
  check_petsc(MatSetOption(*matrix, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  set_entries(*matrix, entries);
}

inline void create_shell(Mat prototype, void* context, PetscErrorCode (*multiply)(Mat, Vec, Vec),
                         Mat* shell) {
  PetscInt row_count = 0;
  check_petsc(MatGetLocalSize(prototype, &row_count, nullptr));
  check_petsc(MatCreateShell(PETSC_COMM_WORLD, row_count, row_count, PETSC_DETERMINE,
                             PETSC_DETERMINE, context, shell));
  check_petsc(MatShellSetOperation(*shell, MATOP_MULT, reinterpret_cast<void (*)()>(multiply)));
}

template <class Transform>
sparse::Matrix transform_entries(const sparse::Matrix& matrix, const Transform& transform) {
  std::vector<sparse::Triplet> entries;
  sparse::for_each_entry(matrix, [&](auto row, auto column, double value) {
    entries.push_back(
        {static_cast<int>(row), static_cast<int>(column), transform(row, column, value)});
  });
  return sparse::assemble_matrix(matrix.get_row_count(), matrix.get_row_count(), entries);
}

// Provides a KSP of type advisor and a system with a known solution, on any number of ranks.
class AdvisorKspFixture : public ::testing::Test {
 protected:
  static constexpr double kTolerance = 1e-8;

  void SetUp() override {
    check_petsc(PetscOptionsClear(nullptr));
    // All ranks use the directory of rank 0.
    log_path_.resize(PETSC_MAX_PATH_LEN);
    MPI_Bcast(log_path_.data(), PETSC_MAX_PATH_LEN, MPI_CHAR, 0, PETSC_COMM_WORLD);
    log_path_.resize(log_path_.find('\0'));
  }

  void create_system(const sparse::Matrix& entries, const std::string& options = "",
                     PetscInt block_size = 1, MPI_Comm comm = PETSC_COMM_WORLD) {
    MatHandle matrix;
    check_petsc(PetscOptionsClear(nullptr));
    create_aij(comm, entries, block_size, matrix.get_address());
    create_system(matrix.get(), options);
  }

  void create_system(Mat matrix, const std::string& options) {
    MPI_Comm comm = PetscObjectComm(reinterpret_cast<PetscObject>(matrix));
    check_petsc(PetscObjectReference(reinterpret_cast<PetscObject>(matrix)));
    check_petsc(MatDestroy(matrix_.get_address()));
    *matrix_.get_address() = matrix;
    for (VecHandle* vector : {&x_, &b_, &exact_solution_}) {
      check_petsc(VecDestroy(vector->get_address()));
      check_petsc(MatCreateVecs(get_matrix(), vector->get_address(), nullptr));
    }
    check_petsc(VecSetRandom(exact_solution_.get(), nullptr));
    check_petsc(MatMult(get_matrix(), exact_solution_.get(), get_b()));
    // Solvers are numbered per prefix, so with a unique prefix the log names this one <prefix>ksp1.
    static int system_count = 0;
    prefix_ = base::format("t{}_", ++system_count);
    check_petsc(KSPDestroy(ksp_.get_address()));
    check_petsc(KSPCreate(comm, ksp_.get_address()));
    check_petsc(KSPSetOptionsPrefix(get_ksp(), prefix_.c_str()));
    check_petsc(KSPSetOperators(get_ksp(), get_matrix(), get_matrix()));
    // A test must not depend on those before it, and a projection would end each repeated solve
    // before it reaches the code under test.
    set_options(
        base::format("-ksp_type advisor -advisor_process_cache 0 -advisor_guess 0 -ksp_rtol {} "
                     "-advisor_log {} {}",
                     kTolerance, log_path_, options));
  }

  void set_options(const std::string& options) {
    check_petsc(PetscOptionsPrefixPush(nullptr, prefix_.c_str()));
    check_petsc(PetscOptionsInsertString(nullptr, options.c_str()));
    check_petsc(PetscOptionsPrefixPop(nullptr));
    check_petsc(KSPSetFromOptions(get_ksp()));
  }

  // Makes the next solves replay these log lines, which omit the solver's name.
  void replay_decisions(const std::vector<std::string>& lines) {
    const std::string path = log_path_ + prefix_;
    std::string text;
    for (const std::string& line : lines) text += base::format("{}ksp1 {}\n", prefix_, line);
    if (get_world_rank() == 0) io::write_file(path, text);
    MPI_Barrier(PETSC_COMM_WORLD);
    set_options("-advisor_replay " + path);
  }

  void update_matrix(const sparse::Matrix& entries) {
    set_entries(get_matrix(), entries);
    check_petsc(MatMult(get_matrix(), exact_solution_.get(), get_b()));
  }

  static void set_values(Vec vector, std::span<const double> values) {
    PetscInt first_row = 0;
    PetscInt end_row = 0;
    PetscScalar* array = nullptr;
    check_petsc(VecGetOwnershipRange(vector, &first_row, &end_row));
    check_petsc(VecGetArray(vector, &array));
    std::ranges::copy(values.subspan(first_row, end_row - first_row), array);
    check_petsc(VecRestoreArray(vector, &array));
  }

  void set_exact_solution(std::span<const double> values) {
    set_values(get_exact_solution(), values);
    check_petsc(MatMult(get_matrix(), get_exact_solution(), get_b()));
  }

  void attach_constant_null_space() const {
    worker::PetscHandle<MatNullSpace, MatNullSpaceDestroy> constants;
    check_petsc(
        MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.get_address()));
    check_petsc(MatSetNullSpace(get_matrix(), constants.get()));
  }

  KSPConvergedReason solve_system() {
    check_petsc(KSPSolve(get_ksp(), get_b(), get_x()));
    return get_reason();
  }

  void expect_solved() {
    EXPECT_GT(solve_system(), 0);
    EXPECT_LE(compute_relative_residual(), 1.01 * kTolerance);
  }

  [[nodiscard]] KSPConvergedReason get_reason() const {
    KSPConvergedReason reason{};
    check_petsc(KSPGetConvergedReason(get_ksp(), &reason));
    return reason;
  }

  [[nodiscard]] PetscInt get_iteration_count() const {
    PetscInt count = 0;
    check_petsc(KSPGetIterationNumber(get_ksp(), &count));
    return count;
  }

  static double compute_norm(Vec vector, NormType type = NORM_2) {
    PetscReal value = 0;
    check_petsc(VecNorm(vector, type, &value));
    return value;
  }

  [[nodiscard]] double compute_relative_residual(PetscErrorCode (*multiply)(Mat, Vec,
                                                                            Vec) = MatMult) const {
    VecHandle residual;
    check_petsc(VecDuplicate(get_b(), residual.get_address()));
    check_petsc(multiply(get_matrix(), get_x(), residual.get()));
    check_petsc(VecAXPY(residual.get(), -1, get_b()));
    return compute_norm(residual.get()) / compute_norm(get_b());
  }

  [[nodiscard]] double compute_max_error() const {
    VecHandle error;
    check_petsc(VecDuplicate(get_x(), error.get_address()));
    check_petsc(VecWAXPY(error.get(), -1, get_x(), exact_solution_.get()));
    return compute_norm(error.get(), NORM_INFINITY);
  }

  [[nodiscard]] std::vector<solve::LogEntry> read_log() const {
    MPI_Barrier(PETSC_COMM_WORLD);
    std::vector<solve::LogEntry> entries =
        solve::parse_log(io::read_file(log_path_), prefix_ + "ksp1");
    MPI_Barrier(PETSC_COMM_WORLD);
    return entries;
  }

  [[nodiscard]] std::vector<std::string> get_logged_candidates(solve::Action action) const {
    std::vector<std::string> ids;
    for (const solve::LogEntry& entry : read_log()) {
      if (entry.action == action) ids.push_back(entry.candidate);
    }
    return ids;
  }

  [[nodiscard]] std::string capture_view() const {
    const std::string path = log_path_ + ".view";
    worker::PetscHandle<PetscViewer, PetscViewerDestroy> viewer;
    check_petsc(PetscViewerASCIIOpen(PETSC_COMM_WORLD, path.c_str(), viewer.get_address()));
    check_petsc(KSPView(get_ksp(), viewer.get()));
    check_petsc(PetscViewerDestroy(viewer.get_address()));
    MPI_Barrier(PETSC_COMM_WORLD);
    std::string text = io::read_file(path);
    MPI_Barrier(PETSC_COMM_WORLD);
    return text;
  }

  [[nodiscard]] PC get_pc() const {
    PC pc = nullptr;
    check_petsc(KSPGetPC(get_ksp(), &pc));
    return pc;
  }

  [[nodiscard]] KSP get_ksp() const { return ksp_.get(); }
  [[nodiscard]] Mat get_matrix() const { return matrix_.get(); }
  [[nodiscard]] Vec get_x() const { return x_.get(); }
  [[nodiscard]] Vec get_exact_solution() const { return exact_solution_.get(); }
  [[nodiscard]] Vec get_b() const { return b_.get(); }
  [[nodiscard]] const std::string& get_log_path() const { return log_path_; }

 private:
  TemporaryDirectory directory_;
  std::string log_path_ = directory_ / "log";
  std::string prefix_;
  MatHandle matrix_;
  VecHandle x_;
  VecHandle b_;
  VecHandle exact_solution_;
  KspHandle ksp_;
};

// Returns the message of the PETSc error that `function` raises.
template <class Function>
std::string capture_petsc_error(const Function& function) {
  try {
    function();
  } catch (const worker::PetscException& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace solver_advisor::test
