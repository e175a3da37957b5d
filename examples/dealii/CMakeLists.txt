cmake_minimum_required(VERSION 3.22)
project(solver_advisor_dealii LANGUAGES C CXX)
find_package(deal.II 9.4 REQUIRED)
find_package(solver_advisor REQUIRED)

add_executable(dealii-poisson poisson.cc)
deal_ii_setup_target(dealii-poisson RELEASE)
target_link_libraries(dealii-poisson solver_advisor::solver_advisor)
