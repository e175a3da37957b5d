! Declares the interfaces of the C functions that the module solver_advisor calls.

  ! The layout of solver_advisor_problem_context. 
  type, bind(C) :: c_problem_context
    integer(c_size_t) :: size
    integer(c_int64_t) :: grid_shape(3), block_size, field_count, null_space_dimension, near_null_space_dimension
    integer(c_int) :: has_separate_preconditioning_matrix, padding = 0, is_periodic(3)
    integer(c_int64_t) :: local_grid_start(3) = 0, local_grid_shape(3) = 0
    integer(c_int64_t) :: coordinate_dimension, mesh_level_count, element_degree, constraint_row_count
    integer(c_int) :: has_discrete_gradient, is_grid_reduced = 0
    real(c_double) :: primal_mass_ratio
  end type

  abstract interface
    function c_get_static_string() bind(C)
      import
      type(c_ptr) :: c_get_static_string
    end function
    subroutine c_destroy(handle) bind(C)
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_create_matrix(row_count, column_count, entry_count, offsets, indices, values, &
                                            index_base, layout, matrix) bind(C)
      import
      integer(c_int64_t), value :: row_count, column_count, entry_count
      type(c_ptr), value :: offsets, indices, values
      integer(c_int), value :: index_base, layout
      type(c_ptr), intent(out) :: matrix
    end function
    integer(c_int) function c_load_file(path, handle) bind(C)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: handle
    end function
    integer(c_int) function c_set_string(request, string) bind(C)
      import
      type(c_ptr), value :: request
      character(kind=c_char), intent(in) :: string(*)
    end function
    integer(c_int) function c_set_integer(request, scalar) bind(C)
      import
      type(c_ptr), value :: request
      integer(c_int), value :: scalar
    end function
    integer(c_int) function c_set_real(request, scalar) bind(C)
      import
      type(c_ptr), value :: request
      real(c_double), value :: scalar
    end function
    integer(c_int) function c_get_string_at(ranking, position, string) bind(C)
      import
      type(c_ptr), value :: ranking
      integer(c_int64_t), value :: position
      type(c_ptr), intent(inout) :: string
    end function
    integer(c_int) function c_get_real_at(ranking, position, scalar) bind(C)
      import
      type(c_ptr), value :: ranking
      integer(c_int64_t), value :: position
      real(c_double), intent(inout) :: scalar
    end function
    integer(c_int) function c_get_count(handle, count) bind(C)
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), intent(inout) :: count
    end function
    integer(c_int) function c_predict_pattern(profile, row_count, column_count, entry_count, offsets, indices, &
                                              index_base, time) bind(C)
      import
      type(c_ptr), value :: profile, offsets, indices
      integer(c_int64_t), value :: row_count, column_count, entry_count
      integer(c_int), value :: index_base
      type(c_ptr), intent(out) :: time
    end function
    integer(c_int) function c_get_real(handle, scalar) bind(C)
      import
      type(c_ptr), value :: handle
      real(c_double), intent(inout) :: scalar
    end function
    integer(c_int) function c_get_integer(handle, scalar) bind(C)
      import
      type(c_ptr), value :: handle
      integer(c_int), intent(inout) :: scalar
    end function
  end interface

  procedure(c_get_static_string), bind(C, name="solver_advisor_version") :: c_get_version
  procedure(c_get_static_string), bind(C, name="solver_advisor_last_error") :: c_get_last_error
  procedure(c_create_matrix), bind(C, name="solver_advisor_matrix_create_i32") :: c_create_i32
  procedure(c_create_matrix), bind(C, name="solver_advisor_matrix_create_i64") :: c_create_i64
  procedure(c_load_file), bind(C, name="solver_advisor_matrix_read") :: c_matrix_read
  procedure(c_load_file), bind(C, name="solver_advisor_model_load") :: c_model_load
  procedure(c_set_string), bind(C, name="solver_advisor_request_set_packages") :: c_set_packages
  procedure(c_set_string), bind(C, name="solver_advisor_request_set_prefix") :: c_set_prefix
  procedure(c_set_string), bind(C, name="solver_advisor_request_set_method") :: c_set_method
  procedure(c_set_string), bind(C, name="solver_advisor_request_set_structure") :: c_set_structure
  procedure(c_set_real), bind(C, name="solver_advisor_request_set_tolerance") :: c_set_tolerance
  procedure(c_set_real), bind(C, name="solver_advisor_request_set_memory_limit") :: c_set_memory_limit
  procedure(c_set_integer), bind(C, name="solver_advisor_request_set_ranks") :: c_set_ranks
  procedure(c_set_integer), bind(C, name="solver_advisor_request_set_iterative_only") :: c_set_iterative_only
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_seconds_low") :: c_get_seconds_low
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_seconds_high") :: c_get_seconds_high
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_setup_seconds") :: c_get_setup_seconds
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_iterations") :: c_get_iterations
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_memory") :: c_get_memory
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_get_memory_low") :: c_get_memory_low
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_get_memory_high") :: c_get_memory_high
  procedure(c_get_integer), bind(C, name="solver_advisor_ranking_unfamiliar") :: c_get_unfamiliar
  procedure(c_get_string_at), bind(C, name="solver_advisor_ranking_id") :: c_get_id
  procedure(c_get_string_at), bind(C, name="solver_advisor_ranking_options") :: c_get_options
  procedure(c_get_string_at), bind(C, name="solver_advisor_ranking_method") :: c_get_method
  procedure(c_get_string_at), bind(C, name="solver_advisor_ranking_preconditioner") :: c_get_preconditioner
  procedure(c_get_string_at), bind(C, name="solver_advisor_ranking_reason") :: c_get_reason
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_seconds") :: c_get_seconds
  procedure(c_get_real_at), bind(C, name="solver_advisor_ranking_risk") :: c_get_risk
  procedure(c_destroy), bind(C, name="solver_advisor_matrix_destroy") :: c_matrix_destroy
  procedure(c_destroy), bind(C, name="solver_advisor_model_destroy") :: c_model_destroy
  procedure(c_destroy), bind(C, name="solver_advisor_request_destroy") :: c_request_destroy
  procedure(c_destroy), bind(C, name="solver_advisor_ranking_destroy") :: c_ranking_destroy
  procedure(c_destroy), bind(C, name="solver_advisor_features_destroy") :: c_features_destroy
  procedure(c_load_file), bind(C, name="solver_advisor_profile_load") :: c_profile_load
  procedure(c_destroy), bind(C, name="solver_advisor_profile_destroy") :: c_profile_destroy
  procedure(c_predict_pattern), bind(C, name="solver_advisor_spmv_predict_i32") :: c_predict_i32
  procedure(c_predict_pattern), bind(C, name="solver_advisor_spmv_predict_i64") :: c_predict_i64
  procedure(c_get_real), bind(C, name="solver_advisor_spmv_time_seconds") :: c_get_spmv_seconds
  procedure(c_get_real), bind(C, name="solver_advisor_spmv_time_low") :: c_get_spmv_low
  procedure(c_get_real), bind(C, name="solver_advisor_spmv_time_high") :: c_get_spmv_high
  procedure(c_get_integer), bind(C, name="solver_advisor_spmv_time_busy_cores") :: c_get_busy_cores
  procedure(c_get_integer), bind(C, name="solver_advisor_spmv_time_calibrated") :: c_get_calibrated
  procedure(c_destroy), bind(C, name="solver_advisor_spmv_time_destroy") :: c_time_destroy
  procedure(c_get_count), bind(C, name="solver_advisor_ranking_count") :: c_get_ranking_count
  procedure(c_get_count), bind(C, name="solver_advisor_diagnoses_count") :: c_get_diagnoses_count
  procedure(c_get_string_at), bind(C, name="solver_advisor_diagnoses_kind") :: c_get_kind
  procedure(c_get_string_at), bind(C, name="solver_advisor_diagnoses_finding") :: c_get_finding
  procedure(c_get_string_at), bind(C, name="solver_advisor_diagnoses_remedy") :: c_get_remedy
  procedure(c_destroy), bind(C, name="solver_advisor_diagnoses_destroy") :: c_diagnoses_destroy

  interface
    integer(c_size_t) function c_strlen(string) bind(C, name="strlen")
      import
      type(c_ptr), value :: string
    end function
    integer(c_int) function c_allow_threads(thread_count) bind(C, name="solver_advisor_allow_threads")
      import
      integer(c_int), value :: thread_count
    end function
    integer(c_int) function c_set_context(matrix, context) bind(C, name="solver_advisor_matrix_set_context")
      import
      type(c_ptr), value :: matrix
      type(c_problem_context), intent(in) :: context
    end function
    integer(c_int) function c_request_create(request) bind(C, name="solver_advisor_request_create")
      import
      type(c_ptr), intent(out) :: request
    end function
    integer(c_int) function c_set_right_hand_sides(request, count) &
      bind(C, name="solver_advisor_request_set_right_hand_sides")
      import
      type(c_ptr), value :: request
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_set_top(request, count) &
      bind(C, name="solver_advisor_request_set_top")
      import
      type(c_ptr), value :: request
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_set_profile(request, profile) &
      bind(C, name="solver_advisor_request_set_profile")
      import
      type(c_ptr), value :: request, profile
    end function
    integer(c_int) function c_set_hint(request, name, scalar) &
      bind(C, name="solver_advisor_request_set_hint")
      import
      type(c_ptr), value :: request
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: scalar
    end function
    integer(c_int) function c_recommend(model, matrix, request, ranking) &
      bind(C, name="solver_advisor_recommend")
      import
      type(c_ptr), value :: model, matrix, request
      type(c_ptr), intent(out) :: ranking
    end function
    integer(c_int) function c_diagnose(matrix, diagnoses) bind(C, name="solver_advisor_diagnose")
      import
      type(c_ptr), value :: matrix
      type(c_ptr), intent(out) :: diagnoses
    end function
    integer(c_int) function c_get_parameter_count(ranking, position, count) &
      bind(C, name="solver_advisor_ranking_parameter_count")
      import
      type(c_ptr), value :: ranking
      integer(c_int64_t), value :: position
      integer(c_int64_t), intent(inout) :: count
    end function
    integer(c_int) function c_get_parameter(ranking, position, parameter_index, name, string) &
      bind(C, name="solver_advisor_ranking_parameter")
      import
      type(c_ptr), value :: ranking
      integer(c_int64_t), value :: position, parameter_index
      type(c_ptr), intent(inout) :: name, string
    end function
    integer(c_int) function c_features_compute(matrix, request, level, features) &
      bind(C, name="solver_advisor_features_compute")
      import
      type(c_ptr), value :: matrix, request
      integer(c_int), value :: level
      type(c_ptr), intent(out) :: features
    end function
    integer(c_int) function c_get_feature_value(features, name, scalar) &
      bind(C, name="solver_advisor_features_value")
      import
      type(c_ptr), value :: features
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: scalar
    end function
    integer(c_int) function c_predict(profile, matrix, time) bind(C, name="solver_advisor_spmv_predict")
      import
      type(c_ptr), value :: profile, matrix
      type(c_ptr), intent(out) :: time
    end function
    integer(c_int) function c_get_machine(time, string) bind(C, name="solver_advisor_spmv_time_machine")
      import
      type(c_ptr), value :: time
      type(c_ptr), intent(inout) :: string
    end function
  end interface
