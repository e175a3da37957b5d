solver_advisor_add_library(
  solve
  SOURCES
    # These files decide. They run no solver, and read neither the clock nor the available memory.
    candidate_costs.cpp
    convergence_rate.cpp
    decision_log.cpp
    fallback_policy.cpp
    memory_policy.cpp
    reuse_policy.cpp
    solve_policy.cpp
    trial_policy.cpp
    # These files keep observations between solvers and between runs.
    problem_record.cpp
    tuning_cache.cpp
    tuning_cache_file.cpp
    # These files execute the decisions.
    adaptive_solver.cpp
    adaptive_solver_singular.cpp
    decision_coordinator.cpp
    residual_checker.cpp
    run_executor.cpp
    setup_executor.cpp
    # These files operate on vectors.
    gcr_solver.cpp
    guess_projector.cpp
    iterate.cpp
    null_space.cpp
    row_scaling.cpp
    solution_subspace.cpp
    solution_verifier.cpp
  LINKS solver_advisor_advise
  PRIVATE_LINKS Eigen3::Eigen)
