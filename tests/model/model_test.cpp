#include "model/model.hpp"

#include "model/container.hpp"
#include "support/support.hpp"

namespace solver_advisor::model {
namespace {

using ::testing::HasSubstr;

std::string get_parse_error(const std::string& bytes) {
  return test::get_error_message([&] { return parse_model(bytes); });
}

TEST(ModelFile, RoundTripsByteForByte) {
  EXPECT_TRUE(serialise_model(parse_model(get_shipped_model_bytes())) == get_shipped_model_bytes());
}

TEST(ModelFile, DecodesEveryNumberEncodingAndRejectsMalformedBodies) {
  const FileKind kind{"model", 1, "", ""};
  for (const double number : {0.5, 0.1, -1e300, std::numeric_limits<double>::infinity()}) {
    const std::string bytes = encode_fields(kind, {{"a", number}});
    EXPECT_EQ(std::get<double>(decode_fields(kind, bytes).at("a")), number);
  }
  for (const std::int64_t number : {0L, 24L, -1L, -257L, 70'000L, -(1L << 40)}) {
    const std::string bytes = encode_fields(kind, {{"a", number}});
    EXPECT_EQ(std::get<std::int64_t>(decode_fields(kind, bytes).at("a")), number);
  }
  // These start a map of one field, whose value is missing, too long, null, or nested deeply.
  for (const std::string& value :
       {std::string(), std::string("\x5a\xff\xff\xff\xff"), std::string("\xf6"),
        std::string(1'000'000, '\x7f'), std::string(1'000'000, '\x81')})
    EXPECT_THAT(get_parse_error(prepend_header(kind, "\xa1\x61x" + value)), HasSubstr("not a map"));
}

TEST(ModelFile, DetectsCorruptionAndTruncation) {
  const std::string intact(get_shipped_model_bytes());
  for (std::size_t position = 40; position < intact.size(); position += intact.size() / 20) {
    std::string corrupted = intact;
    corrupted[position] ^= 1;
    EXPECT_THAT(get_parse_error(corrupted), HasSubstr("checksum"));
    EXPECT_THAT(get_parse_error(intact.substr(0, position)), HasSubstr("checksum"));
  }
  EXPECT_THAT(get_parse_error(""), HasSubstr("not a model"));
  EXPECT_THAT(get_parse_error("solver-advisor-model 7 00000000\n"), HasSubstr("has format 7"));
  EXPECT_THAT(get_parse_error("solver-advisor-model 1 00000000\n"), HasSubstr("damaged"));
}

TEST(ModelFile, IsRejectedIfItsSelfTestFails) {
  Model model = parse_model(get_shipped_model_bytes());
  model.forests.risk.base_score += 0.01F;
  EXPECT_THAT(get_parse_error(serialise_model(model)), HasSubstr("self-test"));
  model = parse_model(get_shipped_model_bytes());
  for (float& weight : model.network.members[2].second_weights) weight *= 1.1F;
  EXPECT_THAT(get_parse_error(serialise_model(model)), HasSubstr("self-test"));
}

TEST(ModelFile, IsRejectedIfFieldsWouldBeReadOutOfBounds) {
  Model model = parse_model(get_shipped_model_bytes());
  model.forests.risk.split_inputs[1] = 255;
  EXPECT_THAT(get_parse_error(serialise_model(model)), HasSubstr("inconsistent"));
  model = parse_model(get_shipped_model_bytes());
  model.network.members.back().output_weights.pop_back();
  EXPECT_THAT(get_parse_error(serialise_model(model)), HasSubstr("inconsistent"));
  model = parse_model(get_shipped_model_bytes());
  model.work_corrections.attributes.emplace_back("without weights");
  EXPECT_THAT(get_parse_error(serialise_model(model)), HasSubstr("inconsistent"));
  model = parse_model(get_shipped_model_bytes());
  model.numeric_setup_fractions.pop_back();
  EXPECT_THAT(get_parse_error(serialise_model(model)), HasSubstr("inconsistent"));
  model = parse_model(get_shipped_model_bytes());
  model.training_index.slowdowns.pop_back();
  EXPECT_THAT(get_parse_error(serialise_model(model)), HasSubstr("inconsistent"));
  model = parse_model(get_shipped_model_bytes());
  model.spaces[0].fastest_candidates[0] = 1000;
  EXPECT_THAT(get_parse_error(serialise_model(model)), HasSubstr("inconsistent"));
}

}  // namespace
}  // namespace solver_advisor::model
