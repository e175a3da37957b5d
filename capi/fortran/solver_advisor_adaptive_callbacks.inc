! Defines the members of the C struct solver_advisor_host, which call the Fortran host.

  function get_reference(context) result(reference)
    type(c_ptr), intent(in) :: context
    type(host_reference), pointer :: reference
    call c_f_pointer(context, reference)
  end function

  integer(c_int) function call_multiply(context, input, output) result(code) bind(C, name="")
    type(c_ptr), value :: context
    real(c_double), intent(in) :: input(*)
    real(c_double), intent(out) :: output(*)
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = reference%host%multiply(input(:reference%row_count), output(:reference%row_count))
  end function

  integer(c_int) function call_precondition(context, input, output) result(code) bind(C, name="")
    type(c_ptr), value :: context
    real(c_double), intent(in) :: input(*)
    real(c_double), intent(out) :: output(*)
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = reference%host%precondition(input(:reference%row_count), output(:reference%row_count))
  end function

  integer(c_int) function call_iterate(context, guard, input, output) result(code) bind(C, name="")
    type(c_ptr), value :: context
    type(c_ptr), value :: guard
    real(c_double), intent(in) :: input(*)
    real(c_double), intent(out) :: output(*)
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = solver_advisor_cannot
    if (c_associated(guard)) code = reference%host%iterate(input(:reference%row_count), output(:reference%row_count))
  end function

  integer(c_int) function call_set_up(context, ranking, position) result(code) bind(C, name="")
    type(c_ptr), value :: context
    type(c_ptr), value :: ranking
    integer(c_int64_t), value :: position
    type(solver_advisor_recommendation), allocatable :: candidate
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    call copy_candidate(ranking, position, candidate)
    code = reference%host%set_up(candidate)
  end function

  integer(c_int) function call_offers(context, ranking, position) result(code) bind(C, name="")
    type(c_ptr), value :: context
    type(c_ptr), value :: ranking
    integer(c_int64_t), value :: position
    type(solver_advisor_recommendation), allocatable :: candidate
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    call copy_candidate(ranking, position, candidate)
    code = reference%host%offers(candidate)
  end function

  integer(c_int) function call_advise(context, request, ranking) result(code) bind(C, name="")
    type(c_ptr), value :: context
    type(c_ptr), value :: request
    type(c_ptr), intent(inout) :: ranking
    integer :: status
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = solver_advisor_done
    if (.not. c_associated(reference%host%matrix%handle)) return
    status = c_recommend(reference%host%model%handle, reference%host%matrix%handle, request, ranking)
    ! A matrix with an empty row gets no ranking, so the application's method runs.
    if (status /= solver_advisor_ok .and. status /= solver_advisor_invalid_matrix) code = -1
  end function

  integer(c_int) function call_visit_matrix(context, visitor, argument) result(code) bind(C, name="")
    type(c_ptr), value :: context
    type(c_funptr), value :: visitor
    type(c_ptr), value :: argument
    procedure(c_visit), pointer :: visit
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = solver_advisor_cannot
    if (.not. c_associated(reference%host%matrix%handle)) return
    call c_f_procpointer(visitor, visit)
    code = merge(solver_advisor_done, -1, visit(reference%host%matrix%handle, argument) == solver_advisor_ok)
  end function

  integer(c_int) function call_row_norms(context, vector) result(code) bind(C, name="")
    type(c_ptr), value :: context
    real(c_double), intent(inout) :: vector(*)
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = reference%host%row_norms(vector(:reference%row_count))
  end function

  integer(c_int) function call_diagonal(context, vector) result(code) bind(C, name="")
    type(c_ptr), value :: context
    real(c_double), intent(inout) :: vector(*)
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = reference%host%diagonal(vector(:reference%row_count))
  end function

  integer(c_int) function call_remove_null_space(context, is_query, vector) result(code) bind(C, name="")
    type(c_ptr), value :: context
    integer(c_int), value :: is_query
    real(c_double), intent(inout) :: vector(*)
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = solver_advisor_done
    if (is_query == 0) code = reference%host%remove_null_space(vector(:reference%row_count))
  end function

  integer(c_int) function call_refresh(context) result(code) bind(C, name="")
    type(c_ptr), value :: context
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = reference%host%refresh()
  end function

  integer(c_int) function call_release(context) result(code) bind(C, name="")
    type(c_ptr), value :: context
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    code = reference%host%release()
  end function

  integer(c_int) function call_note(context, c_line) result(code) bind(C, name="")
    type(c_ptr), value :: context
    type(c_ptr), value :: c_line
    character(:), allocatable :: line
    type(host_reference), pointer :: reference
    reference => get_reference(context)
    call solver_advisor_copy_string(c_line, line)
    code = reference%host%note(line)
  end function
