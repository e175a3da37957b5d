// Tests that -advisor_model follows changes of its file.

#include <filesystem>

#include "model/model.hpp"
#include "petsc/ksp_fixture.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ModelCacheTest : public AdvisorKspFixture {
 protected:
  [[nodiscard]] std::string get_model_path() const { return get_log_path() + ".model"; }

  // Writes the shipped model, with the id of cg-jacobi replaced by `id`.
  void write_model(const std::string& id) const {
    MPI_Barrier(PETSC_COMM_WORLD);
    if (get_world_rank() == 0) {
      constexpr std::string_view kRowStart = "\ncg-jacobi,";
      model::Model model = model::parse_model(model::get_shipped_model_bytes());
      model.catalogue.replace(model.catalogue.find(kRowStart), kRowStart.size(), "\n" + id + ",");
      io::write_file(get_model_path(), model::serialise_model(model));
    }
    MPI_Barrier(PETSC_COMM_WORLD);
  }

  // Creates a KSP whose first solve fails unless its model has a candidate `id`.
  void create_system_for(const std::string& id) {
    create_system(make_grid_matrix(8, 8), "-advisor_model " + get_model_path());
    replay_decisions({"1 0 set_up " + id, "1 1000 done " + id});
  }

  void expect_solved_by(const std::string& id) {
    expect_solved();
    EXPECT_THAT(get_logged_candidates(solve::Action::set_up), ElementsAre(id));
  }
};

TEST_F(ModelCacheTest, ReloadsAChangedFile) {
  for (const char* id : {"cg-version1", "cg-version2"}) {
    write_model(id);
    create_system_for(id);
    expect_solved_by(id);
  }
}

TEST_F(ModelCacheTest, KeepsTheOldModelForAnExistingKsp) {
  write_model("cg-version1");
  create_system_for("cg-version1");
  write_model("cg-version2");
  solver_advisor_ranking* ranking = nullptr;
  check_petsc(PetscOptionsSetValue(nullptr, "-other_advisor_model", get_model_path().c_str()));
  check_petsc(solver_advisor_petsc_recommend(get_matrix(), "other_", nullptr, &ranking));
  solver_advisor_ranking_destroy(ranking);
  expect_solved_by("cg-version1");
}

TEST_F(ModelCacheTest, KeepsTheModelOfADeletedFile) {
  write_model("cg-version1");
  create_system_for("cg-version1");
  if (get_world_rank() == 0) std::filesystem::remove(get_model_path());
  create_system_for("cg-version1");
  expect_solved_by("cg-version1");
}

TEST_F(ModelCacheTest, RejectsAFileThatHasBecomeInvalid) {
  write_model("cg-version1");
  create_system_for("cg-version1");
  if (get_world_rank() == 0) io::write_file(get_model_path(), "invalid");
  MPI_Barrier(PETSC_COMM_WORLD);
  EXPECT_THAT(capture_petsc_error([&] { create_system_for("cg-version1"); }),
              HasSubstr(get_model_path()));
}

}  // namespace
}  // namespace solver_advisor::test
