# solver_advisor_add_output_test(NAME <name> COMMAND <program or target> [<argument>...]
#                                MATCHES <regex> [REJECTS <regex>] [EXPECT_FAILURE])
#
# Adds a test that checks both the exit code and the output of a command; CTest's
# PASS_REGULAR_EXPRESSION would ignore the exit code. The exit code must be 0, or nonzero with
# EXPECT_FAILURE. The merged stdout and stderr must match MATCHES and must not match REJECTS.
function(solver_advisor_add_output_test)
  cmake_parse_arguments(PARSE_ARGV 0 TEST "EXPECT_FAILURE" "NAME;MATCHES;REJECTS" "COMMAND")
  if(DEFINED TEST_UNPARSED_ARGUMENTS OR NOT DEFINED TEST_MATCHES)
    message(FATAL_ERROR "Expected NAME, COMMAND and MATCHES, but the arguments are: ${ARGV}")
  endif()
  list(POP_FRONT TEST_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  # The regexes are positional arguments because -D strips trailing spaces.
  add_test(NAME ${TEST_NAME}
           COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE} -- ${TEST_EXPECT_FAILURE}
                   "${TEST_MATCHES}" "${TEST_REJECTS}" ${program} ${TEST_COMMAND})
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
  return()
endif()

# In script mode, this file runs one such test. Arguments 0 to 3 are `cmake -P FILE --`.
cmake_minimum_required(VERSION 3.22)
set(expect_failure ${CMAKE_ARGV4})
set(expected_regex "${CMAKE_ARGV5}")
set(rejected_regex "${CMAKE_ARGV6}")
math(EXPR last_index "${CMAKE_ARGC} - 1")
foreach(index RANGE 7 ${last_index})
  list(APPEND command "${CMAKE_ARGV${index}}")
endforeach()

execute_process(COMMAND ${command} RESULT_VARIABLE exit_code OUTPUT_VARIABLE output
                ERROR_VARIABLE output)
message("${output}")
if(expect_failure AND NOT exit_code MATCHES "^[1-9]")
  message(FATAL_ERROR "Expected a nonzero exit code, but the result is: ${exit_code}")
elseif(NOT expect_failure AND NOT exit_code EQUAL 0)
  message(FATAL_ERROR "Expected exit code 0, but the result is: ${exit_code}")
elseif(NOT output MATCHES "${expected_regex}")
  message(FATAL_ERROR "The output does not match '${expected_regex}'.")
elseif(NOT rejected_regex STREQUAL "" AND output MATCHES "${rejected_regex}")
  message(FATAL_ERROR "The output matches the rejected pattern '${rejected_regex}'.")
endif()
