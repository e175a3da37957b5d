#pragma once

#include <array>
#include <memory>
#include <mfem.hpp>

// These are the four problems of Yeom et al. (2016), with the coefficients of MFEM's first four
// examples.
namespace solver_advisor::bench {

enum class Problem { laplace, elasticity, curl_curl, grad_div };

inline constexpr std::array kProblemNames{"laplace", "elasticity", "curlcurl", "graddiv"};

[[nodiscard]] bool is_supported(Problem problem, int order, const mfem::Mesh& mesh);

class Discretisation {
 public:
  Discretisation(Problem problem, int order, mfem::Mesh& mesh);

  [[nodiscard]] int get_component_count() const { return space_.GetVDim(); }
  // Counts the entries of all element matrices, which bounds those of the assembled matrix.
  [[nodiscard]] double count_element_entries() const;
  // Returns a symmetric positive definite matrix. Dirichlet rows and columns keep their diagonal.
  [[nodiscard]] mfem::SparseMatrix assemble_matrix();

 private:
  Problem problem_;
  std::unique_ptr<mfem::FiniteElementCollection> elements_;
  mfem::FiniteElementSpace space_;
};

}  // namespace solver_advisor::bench
