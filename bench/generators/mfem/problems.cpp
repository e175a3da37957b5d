#include "problems.hpp"

#include <cmath>

namespace solver_advisor::bench {
namespace {

std::unique_ptr<mfem::FiniteElementCollection> create_element_collection(Problem problem, int order,
                                                                         int dimension_count) {
  switch (problem) {
    case Problem::curl_curl:
      return std::make_unique<mfem::ND_FECollection>(order, dimension_count);
    case Problem::grad_div:
      return std::make_unique<mfem::RT_FECollection>(order - 1, dimension_count);
    default:
      return std::make_unique<mfem::H1_FECollection>(order, dimension_count);
  }
}

}  // namespace

bool is_supported(Problem problem, int order, const mfem::Mesh& mesh) {
  const bool is_surface = mesh.Dimension() < mesh.SpaceDimension();
  const bool is_vector_element = problem == Problem::curl_curl || problem == Problem::grad_div;
  if (mesh.HasGeometry(mfem::Geometry::PYRAMID) && (is_vector_element || order > 1)) return false;
  // Surface meshes support only these two problems. They may be non-orientable, as the Klein bottle
  // is, and then have no consistent normal for a flux.
  return !is_surface || problem == Problem::laplace || problem == Problem::curl_curl;
}

Discretisation::Discretisation(Problem problem, int order, mfem::Mesh& mesh)
    : problem_(problem),
      elements_(create_element_collection(problem, order, mesh.Dimension())),
      space_(&mesh, elements_.get(), problem == Problem::elasticity ? mesh.Dimension() : 1,
             order % 2 == 1 ? mfem::Ordering::byVDIM : mfem::Ordering::byNODES) {}

double Discretisation::count_element_entries() const {
  double entry_count = 0;
  for (int element = 0; element < space_.GetNE(); ++element) {
    entry_count += std::pow(get_component_count() * space_.GetFE(element)->GetDof(), 2);
  }
  return entry_count;
}

mfem::SparseMatrix Discretisation::assemble_matrix() {
  const mfem::Mesh& mesh = *space_.GetMesh();
  mfem::Array<int> essential_dofs;
  if (mesh.bdr_attributes.Size() > 0) {
    // An elastic body is clamped on one part of its boundary; the other problems on all of it.
    mfem::Array<int> boundary_markers(mesh.bdr_attributes.Max());
    boundary_markers = static_cast<int>(problem_ != Problem::elasticity);
    boundary_markers[mesh.bdr_attributes.Min() - 1] = 1;
    space_.GetEssentialTrueDofs(boundary_markers, essential_dofs);
  }

  mfem::ConstantCoefficient one(1);
  mfem::Vector stiffnesses(mesh.attributes.Max());
  stiffnesses = 1;
  stiffnesses[0] = 50;
  mfem::PWConstCoefficient stiffness(stiffnesses);
  // The form owns its integrators. Without a boundary, a mass term keeps the matrix nonsingular.
  mfem::BilinearForm form(&space_);
  switch (problem_) {
    case Problem::laplace:
      form.AddDomainIntegrator(new mfem::DiffusionIntegrator(one));
      if (essential_dofs.IsEmpty()) form.AddDomainIntegrator(new mfem::MassIntegrator(one));
      break;
    case Problem::elasticity:
      form.AddDomainIntegrator(new mfem::ElasticityIntegrator(stiffness, stiffness));
      if (essential_dofs.IsEmpty()) form.AddDomainIntegrator(new mfem::VectorMassIntegrator(one));
      break;
    case Problem::curl_curl:
      form.AddDomainIntegrator(new mfem::CurlCurlIntegrator(one));
      form.AddDomainIntegrator(new mfem::VectorFEMassIntegrator(one));
      break;
    case Problem::grad_div:
      form.AddDomainIntegrator(new mfem::DivDivIntegrator(one));
      form.AddDomainIntegrator(new mfem::VectorFEMassIntegrator(one));
      break;
  }
  form.Assemble(/*skip_zeros=*/0);
  form.Finalize(/*skip_zeros=*/0);
  mfem::OperatorPtr matrix;
  form.FormSystemMatrix(essential_dofs, matrix);
  return {*matrix.As<mfem::SparseMatrix>()};
}

}  // namespace solver_advisor::bench
