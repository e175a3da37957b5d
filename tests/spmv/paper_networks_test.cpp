#include <numeric>

#include "spmv/block_timing.hpp"
#include "spmv/generator.hpp"
#include "spmv/paper_networks.hpp"
#include "support/support.hpp"

namespace solver_advisor::spmv {
namespace {

TEST(BlockTiming, MatchesReferenceSpmvAndTimesEveryBlock) {
  base::Random random(1);
  for (std::uint64_t seed = 1; seed <= 11; ++seed) {
    ReferenceSpmv kernel(generate_pattern_of_size(seed, 8'000).pattern);
    for (double& value : kernel.values) value = random.draw_integer(-9, 9);
    for (double& value : kernel.x) value = random.draw_integer(-9, 9);
    kernel.multiply_vector();
    const std::vector<double> expected = kernel.y;
    for (const int block_size : {250, 5000}) {
      EXPECT_EQ(std::ssize(time_blocks(kernel, block_size)),
                (kernel.pattern.get_entry_count() + block_size - 1) / block_size);
      EXPECT_EQ(kernel.y, expected);
    }
  }
}

TEST(PaperNetworks, LayerOrderMatchesPaper) {
  const auto encode_layer_kinds = [](const Hyperparameters& hyperparameters) {
    std::string layer_codes;
    for (const cnn::LayerSpec& layer : make_paper_architecture(hyperparameters, 250).layers)
      layer_codes += "CPMNDJF"[static_cast<int>(layer.kind)];
    return layer_codes;
  };
  EXPECT_EQ(encode_layer_kinds({PaperNetwork::r1}), "CPCPFF");
  EXPECT_EQ(encode_layer_kinds({PaperNetwork::r2}), "CCPCCPFF");
  EXPECT_EQ(encode_layer_kinds({.network = PaperNetwork::r1,
                                .dense_layer_count = 2,
                                .dropout_rate = 0.1F,
                                .batch_normalisation = true}),
            "CNPDCNPDFFF");
}

// Labels blocks of consecutive columns with 1 ns per entry, and blocks of scattered columns with 3
// ns.
LabelledBlocks make_two_class_blocks(int block_size) {
  LabelledBlocks blocks{block_size};
  base::Random random(1);
  for (const int max_stride : {1, 900}) {
    const Pattern pattern = build_pattern(block_size, 100'000, [&](int row, Row& columns) {
      for (int column = row; columns.size() < 100; column += random.draw_integer(1, max_stride))
        columns.push_back(column);
    });
    EXPECT_EQ(
        blocks.add_blocks(pattern, std::vector<float>(100, max_stride == 1 ? 1 : 3), 80).size(),
        80);
  }
  return blocks;
}

std::vector<std::size_t> list_block_indices(const LabelledBlocks& blocks) {
  std::vector<std::size_t> indices(blocks.labels.size());
  std::ranges::iota(indices, 0);
  return indices;
}

TEST(PaperNetworks, FitsTimesFromColumnDifferences) {
  const LabelledBlocks blocks = make_two_class_blocks(250);
  for (const Hyperparameters hyperparameters : {Hyperparameters{.batch_size = 16},
                                                {.network = PaperNetwork::r1,
                                                 .dropout_rate = 0.1F,
                                                 .batch_normalisation = true,
                                                 .batch_size = 16}}) {
    const auto ns_per_entry = PaperModel(blocks, list_block_indices(blocks), hyperparameters, 20, 1)
                                  .predict_block_times(blocks, {5, 150});
    EXPECT_THAT(ns_per_entry, ::testing::Pointwise(::testing::DoubleNear(0.5), {1.0, 3.0}))
        << format_hyperparameters(hyperparameters);
  }
}

TEST(PaperNetworks, SeededSearchReducesValidationLoss) {
  const LabelledBlocks blocks = make_two_class_blocks(16);
  const SearchOptions options{.trial_count = 4, .epoch_count = 3, .seed = 7};
  const auto compute_validation_loss = [&](const Hyperparameters& hyperparameters) {
    return PaperModel(blocks, list_block_indices(blocks), hyperparameters, options.epoch_count,
                      options.seed)
        .get_validation_loss();
  };
  const Hyperparameters best_hyperparameters =
      search_hyperparameters(blocks, list_block_indices(blocks), PaperNetwork::r1, options);
  EXPECT_EQ(search_hyperparameters(blocks, list_block_indices(blocks), PaperNetwork::r1, options),
            best_hyperparameters);
  EXPECT_LT(compute_validation_loss(best_hyperparameters),
            compute_validation_loss({PaperNetwork::r1}));
}

TEST(PaperNetworks, CrossValidationReturnsFiveLowLosses) {
  const LabelledBlocks blocks = make_two_class_blocks(16);
  // The variance of the labels is 1.
  EXPECT_THAT(
      cross_validate(blocks, list_block_indices(blocks), {.batch_size = 8}, {.epoch_count = 10}),
      ::testing::AllOf(::testing::SizeIs(5), ::testing::Each(::testing::Lt(0.2))));
}

}  // namespace
}  // namespace solver_advisor::spmv
