#include "solve/solution_subspace.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <utility>

namespace solver_advisor::solve {
namespace {

// A block of every basis vector fits in the L2 cache, so that each kernel reads the memory once.
constexpr std::size_t kBlockLength = 2048;

// Calls function(slice) for each block, where slice(vector) is that block of `vector`.
template <class Function>
void for_each_block(std::size_t row_count, const Function& function) {
  for (std::size_t start = 0; start < row_count; start += kBlockLength) {
    function([&](auto& vector) {
      return std::span(vector).subspan(start, std::min(kBlockLength, row_count - start));
    });
  }
}

template <class Slice>
void combine_blocks(const std::vector<Vector>& vectors, std::span<const double> coefficients,
                    const Slice& slice, std::span<double> sum) {
  std::ranges::fill(sum, 0);
  for (std::size_t index = 0; index < coefficients.size(); ++index)
    add_scaled(sum, sum.data(), coefficients[index], slice(vectors[index]).data());
}

}  // namespace

void SolutionSubspace::release_memory() {
  vectors_.clear();
  images_.clear();
  coordinates_.clear();
  dimension_ = image_count_ = 0;
}

void SolutionSubspace::truncate_history(std::size_t solve_count) {
  if (solve_count >= dimension_) return;
  coordinates_.resize(std::min(solve_count, coordinates_.size()));
  const auto old_dimension = static_cast<Eigen::Index>(dimension_);
  const auto new_dimension = std::ssize(coordinates_);
  Eigen::MatrixXd history(old_dimension, new_dimension);
  for (Eigen::Index column = 0; column < new_dimension; ++column) {
    coordinates_[column].resize(dimension_);
    history.col(column) = Eigen::VectorXd::Map(coordinates_[column].data(), old_dimension);
  }
  // The scaling prevents overflow in the factorisation.
  const double scale = history.lpNorm<Eigen::Infinity>();
  const Eigen::HouseholderQR<Eigen::MatrixXd> factors(history / scale);
  const Eigen::MatrixXd rotation = factors.householderQ();
  for (Eigen::Index column = 0; column < new_dimension; ++column) {
    coordinates_[column].resize(column + 1);
    for (Eigen::Index row = 0; row <= column; ++row)
      coordinates_[column][row] = scale * factors.matrixQR()(row, column);
  }
  std::vector<double> workspace(new_dimension * kBlockLength);
  for_each_block(vectors_.front().size(), [&](const auto& slice) {
    const auto get_result = [&](Eigen::Index column) {
      return std::span(workspace).subspan(column * kBlockLength, slice(vectors_.front()).size());
    };
    for (Eigen::Index column = 0; column < new_dimension; ++column)
      combine_blocks(vectors_, {rotation.col(column).data(), dimension_}, slice,
                     get_result(column));
    for (Eigen::Index column = 0; column < new_dimension; ++column)
      std::ranges::copy(get_result(column), slice(vectors_[column]).begin());
  });
  dimension_ = new_dimension;
  image_count_ = 0;
}

void SolutionSubspace::update_images(std::span<const double> weights) {
  while (images_.size() < dimension_)
    images_.push_back(allocate_vector(operator_.get_communicator(), vectors_.front().size()));
  for (std::size_t index = image_count_; index < dimension_; ++index) {
    Vector& image = images_[index];
    operator_.multiply_vector(vectors_[index].data(), image.data());
    for (std::size_t row = 0; row < weights.size(); ++row) image[row] *= weights[row];
  }
}

double SolutionSubspace::minimise_residual(std::span<const double> weighted_residual,
                                           double weighted_norm, std::span<const double> weights) {
  // This ridge term bounds the coefficient of a vector that the operator nearly annihilates.
  constexpr double kRelativeRidge = 1e-13;
  update_images(weights);
  // The products with the residual are followed by the new rows of the Gram matrix.
  std::vector<double> products(dimension_ * (dimension_ + 3) / 2 -
                               image_count_ * (image_count_ + 1) / 2);
  for_each_block(weighted_residual.size(), [&](const auto& slice) {
    auto next_product = products.begin() + static_cast<std::ptrdiff_t>(dimension_);
    for (std::size_t index = 0; index < dimension_; ++index) {
      const std::span<const double> image = slice(images_[index]);
      products[index] += compute_dot_product(image, slice(weighted_residual));
      for (std::size_t other = 0; index >= image_count_ && other <= index; ++other)
        *next_product++ += compute_dot_product(image, slice(images_[other]));
    }
  });
  operator_.get_communicator().all_reduce_sum(products);
  gram_rows_.resize(image_count_);
  for (auto new_products = std::span(products).subspan(dimension_); !new_products.empty();
       new_products = new_products.subspan(image_count_))
    gram_rows_.emplace_back(std::from_range, new_products.first(++image_count_));

  const auto dimension = static_cast<Eigen::Index>(dimension_);
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(dimension, dimension);
  for (Eigen::Index row = 0; row < dimension; ++row)
    gram.row(row).head(row + 1) = Eigen::RowVectorXd::Map(gram_rows_[row].data(), row + 1);
  gram.diagonal().array() += kRelativeRidge * gram.diagonal().maxCoeff();
  const Eigen::VectorXd moments = Eigen::VectorXd::Map(products.data(), dimension) / weighted_norm;
  const Eigen::VectorXd solution = gram.llt().solve(moments);
  coefficients_.assign(solution.begin(), solution.end());
  for (double& coefficient : coefficients_) coefficient *= weighted_norm;
  return std::sqrt(std::abs(1 - solution.dot(moments)));
}

void SolutionSubspace::form_correction(Vector& correction) const {
  for_each_block(correction.size(), [&](const auto& slice) {
    combine_blocks(vectors_, coefficients_, slice, slice(correction));
  });
}

void SolutionSubspace::begin_extension(std::span<const double> x, double weighted_norm,
                                       bool is_projected) {
  if (!is_projected) coefficients_.assign(dimension_, 0);
  extension_norm_ = weighted_norm;
  operator_.get_communicator().run_and_propagate_error([&] {
    if (vectors_.size() == dimension_) vectors_.emplace_back();
    vectors_[dimension_].assign_range(x);
  });
}

void SolutionSubspace::end_extension(std::span<const double> x) {
  double* const values = vectors_[dimension_].data();
  const double scale = 1 / extension_norm_;
#pragma omp simd
  for (std::size_t row = 0; row < x.size(); ++row) values[row] = scale * (x[row] - values[row]);
  coefficients_.push_back(extension_norm_);
  append_coordinates(coefficients_);
  dimension_ += 1;
}

void SolutionSubspace::record_projected_solve() { append_coordinates(coefficients_); }

void SolutionSubspace::append_coordinates(std::vector<double> coordinates) {
  coordinates_.push_front(std::move(coordinates));
  if (coordinates_.size() > dimension_ + 1) coordinates_.pop_back();
}

}  // namespace solver_advisor::solve
