! Tests the Fortran modules. Like many Fortran applications, it enables floating-point traps.
program module_test
  use, intrinsic :: iso_fortran_env, only: int32, int64, real64
  use expectations
  use solver_advisor
  use solver_advisor_learn
  implicit none
  ! These arrays hold the lower triangle of a symmetric matrix, followed by an unused element.
  integer(int32), target :: offsets(4) = [1, 2, 4, 6], indices(6) = [1, 1, 2, 2, 3, -7]
  integer(int64), target :: offsets_i64(4), indices_i64(6)
  real(real64), target :: values(6) = [2, -1, 2, -1, 2, 0]
  type(solver_advisor_matrix) :: matrix
  type(solver_advisor_model) :: model
  type(solver_advisor_request) :: request
  type(solver_advisor_features) :: features
  type(solver_advisor_recommendation), allocatable :: ranking(:)
  character(20) :: padded_prefix = "heat_"
  type(solver_advisor_profile) :: profile
  type(solver_advisor_spmv_time) :: time, pattern_time
  type(solver_advisor_diagnosis), allocatable :: diagnoses(:)
  real(real64) :: value
  integer :: position

  call expect_error(solver_advisor_allow_threads(0), solver_advisor_invalid_argument, "thread_count")
  offsets_i64 = offsets
  indices_i64 = indices
  call expect_success(solver_advisor_matrix_create(offsets_i64, indices_i64, values, matrix, &
                      solver_advisor_one_triangle))
  call expect_success(solver_advisor_request_create(request))
  call expect_success(solver_advisor_request_set_prefix(request, padded_prefix))
  call expect_success(solver_advisor_request_set_packages(request, "suitesparse"))
  call expect_success(solver_advisor_request_set_tolerance(request, 0.5_real64))
  call expect_success(solver_advisor_request_set_hint(request, "order", 2.0_real64))
  call expect_success(solver_advisor_request_set_method(request, "paper-advanced"))

  call expect_success(solver_advisor_features_compute(matrix, solver_advisor_features_advanced, features, request))
  call expect_success(solver_advisor_features_value(features, "spectral_radius", value))
  call expect_true(abs(value - 2 - sqrt(2.0_real64)) < 1e-12, "the spectral radius")
  call expect_success(solver_advisor_features_value(features, "order", value))
  call expect_true(nint(value) == 2, "the hint")

  call expect_success(solver_advisor_recommend(matrix, ranking, request))
  position = findloc([(ranking(position)%id == "cholmod", position=1, size(ranking))], .true., 1)
  call expect_true(position > 0, "CHOLMOD in the ranking")
  associate (cholmod => ranking(position))
    call expect_true(index(cholmod%options, "-heat_pc_type cholesky") > 0, "the prefix")
    call expect_true(index(cholmod%options, "-heat_ksp_rtol 0.5") > 0, "the tolerance")
    call expect_true(cholmod%method == "direct" .and. cholmod%preconditioner == "cholesky", &
                     "the method and preconditioner")
    call expect_true(cholmod%parameters(size(cholmod%parameters))%value == "cholmod", "the parameters")
    call expect_true(cholmod%seconds > 0 .and. cholmod%risk < 1, "the predictions")
    call expect_true(cholmod%seconds_low < cholmod%seconds .and. cholmod%seconds < cholmod%seconds_high, "the interval")
    call expect_true(cholmod%memory_low < cholmod%memory .and. cholmod%memory < cholmod%memory_high, "the memory interval")
    call expect_true(cholmod%setup_seconds < cholmod%seconds .and. cholmod%iterations >= 1 .and. &
                     cholmod%memory > 0, "the costs")
  end associate
  call expect_success(solver_advisor_request_set_right_hand_sides(request, 10))
  call expect_success(solver_advisor_request_set_memory_limit(request, 1e9_real64))
  call expect_success(solver_advisor_request_set_structure(request, "definite"))
  call expect_success(solver_advisor_request_set_profile(request, profile))
  call expect_success(solver_advisor_request_set_iterative_only(request, .true.))
  call expect_success(solver_advisor_request_set_ranks(request, 2))
  call expect_success(solver_advisor_recommend(matrix, ranking, request))
  call expect_true(all([(ranking(position)%method /= "direct" .and. ranking(position)%preconditioner /= "icc", &
                   position=1, size(ranking))]), "iterative methods for two ranks")
  call expect_success(solver_advisor_request_set_top(request, 2))
  call expect_success(solver_advisor_recommend(matrix, ranking, request))
  call expect_true(size(ranking) == 2, "the top two")
  call expect_success(solver_advisor_spmv_predict(matrix, time))
  call expect_true(0 < time%low .and. time%low < time%seconds .and. time%seconds < time%high, "the interval")
  call expect_true(time%busy_cores == 1 .and. len(time%machine) > 0, "the machine")
  call expect_success(solver_advisor_spmv_predict([1, 3, 6, 8], [1, 2, 1, 2, 3, 2, 3], pattern_time))
  call expect_true(abs(pattern_time%seconds/time%seconds - 1) < 1e-12, "the time of the full pattern")
  call expect_success(solver_advisor_spmv_predict(offsets_i64, 2*indices_i64, time, columns=6_int64))
  call expect_error(solver_advisor_spmv_predict(offsets, 2*indices, time), solver_advisor_invalid_matrix, &
                    "column index 4")
  call expect_error(solver_advisor_profile_load("missing.profile", profile), solver_advisor_invalid_file, &
                    "missing.profile")
  call solver_advisor_destroy(profile)
  call solver_advisor_destroy(features)
  call solver_advisor_destroy(request)
  call solver_advisor_destroy(matrix)

  call expect_success(solver_advisor_matrix_create(offsets, indices, values, matrix))
  call expect_success(solver_advisor_diagnose(matrix, diagnoses))
  call expect_true(size(diagnoses) == 1 .and. diagnoses(1)%kind == "triangular", "the diagnosis")
  call expect_true(index(diagnoses(1)%finding, "lower") > 0 .and. len(diagnoses(1)%remedy) > 0, &
                   "the finding and remedy")
  call solver_advisor_destroy(matrix)

  call expect_error(solver_advisor_recommend(matrix, ranking), solver_advisor_invalid_argument, "NULL")
  call expect_true(size(ranking) == 2, "the earlier ranking after a failed call")
  call expect_error(solver_advisor_matrix_create(offsets, indices(1:3), values, matrix), &
                    solver_advisor_invalid_matrix, "describe 5 entries")
  indices(4) = 4
  call expect_error(solver_advisor_matrix_create(offsets, indices, values, matrix), &
                    solver_advisor_invalid_matrix, "row 3 has column index 4")
  call expect_error(solver_advisor_matrix_read("missing.mtx", matrix), solver_advisor_invalid_file, "missing.mtx")
  call expect_error(solver_advisor_model_load("missing.model", model), solver_advisor_invalid_file, "missing.model")
  call expect_true(index(solver_advisor_version(), ".") > 0, "the version")
  call test_custom_solver_training()

contains

  subroutine test_custom_solver_training()
    type(solver_advisor_table) :: table
    character(4000) :: line
    integer :: unit
    indices = [1, 1, 2, 2, 3, -7]
    call expect_success(solver_advisor_matrix_create(offsets, indices, values, matrix, solver_advisor_one_triangle))
    call expect_error(solver_advisor_matrix_set_context(matrix, solver_advisor_problem_context(grid_shape=[2, 2, 0])), &
                      solver_advisor_invalid_argument, "`grid_shape` is 2 x 2 x 1")
    call expect_success(solver_advisor_matrix_set_context(matrix, solver_advisor_problem_context( &
      grid_shape=[3, 0, 0], is_periodic=[.true., .false., .false.], block_size=1, field_count=4, &
      null_space_dimension=2, near_null_space_dimension=5, coordinate_dimension=3, mesh_level_count=6, &
      element_degree=7, constraint_row_count=1, primal_mass_ratio=0.5_real64, has_discrete_gradient=.true.)))
    call expect_success(solver_advisor_table_open("fortran.csv", table))
    call expect_success(solver_advisor_table_record(table, matrix, "slow  ", 1e-6_real64, 2.0_real64, .true.))
    call expect_success(solver_advisor_table_record(table, matrix, "fast", 1e-6_real64, 1.0_real64, .true.))
    call expect_success(solver_advisor_table_record(table, matrix, "diverging", 1e-6_real64, 0.1_real64, .false.))
    call solver_advisor_destroy(table)
    open (newunit=unit, file="fortran.features.csv", action="read")
    read (unit, '(/a)') line
    close (unit)
    call expect_true(index(line, ",3,1,1,1,,,1,4,2,5,3,6,7,1,0.5,1,") > 0, "the context in the feature table")
    call expect_success(solver_advisor_train("fortran.csv", "fortran.model"))
    call expect_success(solver_advisor_model_load("fortran.model", model))
    call expect_success(solver_advisor_recommend(matrix, ranking, model=model))
    call expect_true(ranking(1)%id == "fast" .and. ranking(2)%id == "slow", "the order of the custom solvers")
    call solver_advisor_destroy(model)
    call solver_advisor_destroy(matrix)
  end subroutine

end program
