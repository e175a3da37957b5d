! The assertions of the Fortran tests.
module expectations
  use solver_advisor
  implicit none

contains

  subroutine expect_true(condition, description)
    logical, intent(in) :: condition
    character(*), intent(in) :: description
    if (condition) return
    print '(4a)', "Check failed: ", description, ". Last error: ", solver_advisor_last_error()
    error stop
  end subroutine

  subroutine expect_success(status)
    integer, intent(in) :: status
    call expect_true(status == solver_advisor_ok, "the status solver_advisor_ok")
  end subroutine

  subroutine expect_error(status, expected, expected_text)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: expected_text
    call expect_true(status == expected, "the status for "//expected_text)
    call expect_true(index(solver_advisor_last_error(), expected_text) > 0, "the message for "//expected_text)
  end subroutine

end module
