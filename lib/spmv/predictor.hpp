#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "cnn/network.hpp"
#include "spmv/prediction.hpp"
#include "spmv/profile.hpp"
#include "spmv/sample.hpp"

namespace solver_advisor::spmv {

// Predicts SpMV times. It is thread-safe: a mutex serialises the predictions.
class Predictor {
 public:
  // Predicts for the machine of `profile`, regardless of the current machine.
  explicit Predictor(Profile profile);
  // Predicts for `current_machine`. Probes the unit costs if it differs from the machine of
  // `profile`.
  Predictor(Profile profile, const platform::Machine& current_machine);

  // Loads a profile that `calibrate` wrote. If `path` is empty, adapts the shipped profile to the
  // current machine.
  [[nodiscard]] static std::unique_ptr<Predictor> load_from_file(const std::filesystem::path& path);

  [[nodiscard]] const Profile& get_profile() const { return profile_; }
  [[nodiscard]] Prediction predict_time(const Sample& sample) const;

 private:
  Profile profile_;
  bool is_calibrated_ = true;
  mutable std::mutex mutex_;
  mutable cnn::Network network_;
};

}  // namespace solver_advisor::spmv
