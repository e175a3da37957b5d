#pragma once

#include <filesystem>
#include <vector>

#include "corpus.hpp"
#include "spmv/paper_networks.hpp"

namespace solver_advisor::bench {

struct BlockSizeOptions {
  std::vector<int> block_sizes{250, 500, 750, 1000, 3000, 5000};
  // Each training or test pattern contributes at most this many entries, in full blocks.
  std::size_t training_entry_count = 15'000;
  std::size_t test_entry_count = 60'000;
  int epoch_count = 12;
  spmv::SearchOptions search;
  std::filesystem::path figure_path = "block-sizes.svg";
};

// Repeats the experiment of Barreda et al. (2020): a hyperparameter search and 5-fold
// cross-validation at the first block size, then each network's error at each block size. Prints
// the errors, and plots them as in Figure 5 of the paper.
void report_block_sizes(const CorpusOptions& corpus, const BlockSizeOptions& options);

}  // namespace solver_advisor::bench
