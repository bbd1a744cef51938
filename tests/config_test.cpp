#include <gtest/gtest.h>

#include "centerburst/error.hpp"
#include "pipeline/chain_set.hpp"

namespace centerburst {
namespace {

const std::string instrument = "instrument: {opd_step_cm: 1e-4}\n";

Config read(const std::string& text, const std::vector<std::string>& assignments = {}) {
  std::vector<Override> overrides;
  overrides.reserve(assignments.size());
  for (const std::string& assignment : assignments)
    overrides.emplace_back(assignment, "--set " + assignment);
  return read_config(parse_tree(text, {"cube.yaml", "/data"}), overrides);
}

Chain chain_for(const Config& config, Index samples) {
  return ChainSet(config, {{3, 4, samples}, {SampleType::uint16}}, NoSources()).results.front();
}

void expect_refusal(const std::string& text, const std::vector<std::string>& phrases,
                    const std::vector<std::string>& assignments = {}) {
  try {
    chain_for(read(text, assignments), 100);
    ADD_FAILURE() << "accepted:\n" << text.substr(0, 200);
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::config);
    for (const std::string& phrase : phrases) {
      EXPECT_NE(std::string(error.what()).find(phrase), std::string::npos)
          << error.what() << "\nlacks: " << phrase;
    }
  }
}

TEST(Configs, ResolveToEveryDefaultAndImpliedStage) {
  const Config config =
      read("input: {path: a.h5}\n" + instrument + "stages: [dc_removal, apodization, fft]");
  const std::string resolved = config.resolved();
  EXPECT_NE(resolved.find(
                "stages:\n"
                "  - dc_removal: {method: mean}\n"
                "  - zpd: {}\n"
                "  - apodization: {window: blackman_harris_3, half_width: auto, edge_taper: 0.0}\n"
                "  - fft: {zero_fill: 1}\n"),
            std::string::npos)
      << resolved;
  EXPECT_EQ(config.input.get<std::string>("path"), "/data/a.h5");
  EXPECT_EQ(read(resolved).resolved(), resolved);
}

TEST(Configs, MeanTheSameHoweverTheyAreTyped) {
  const std::string clean =
      instrument +
      "stages:\n  - dc_removal\n  - apodization: {window: happ_genzel, half_width: 10}\n";
  for (const char* typed : {
           "\xEF\xBB\xBFInstrument:\r\n  OPD-Step-cm: '0.0001'\r\n\r\nSTAGES:\r\n- "
           "DC-Removal:\r\n- Apodization:\r\n"
           "    Window: Happ-Genzel\r\n    half_width: 010\r\n",
           "instrument:\r  opd_step_cm: 1e-4\rstages:\r- dc_removal\r- apodization: {window: "
           "happ_genzel, half_width: 10}\r",
           "---\n# title\ninstrument: {opd_step_cm: +1.0E-4}\nrun:\nstages:\n  - dc_removal: {}\n  "
           "- # fft\n"
           "  - apodization: {half_width: 1e1, window: \"happ_genzel\", edge_taper: ~}\n---\n",
       }) {
    EXPECT_EQ(read(typed).resolved(), read(clean).resolved());
  }
}

TEST(Configs, TakeOverrides) {
  const Config config = read(instrument + "stages: [dc_removal, fft]",
                             {"stages.FFT.zero-fill=4", "stages.zpd.search=[3, 9]",
                              "run.backend=CPU", "output.path={stem} #1.h5"});
  EXPECT_EQ(config.stages[1].options.get<IndexRange>("search").last, 9);
  EXPECT_EQ(config.stages[2].options.get<Index>("zero_fill"), 4);
  EXPECT_EQ(config.run.get<std::string>("backend"), "cpu");
  EXPECT_EQ(config.output.get<std::string>("path"),
            std::filesystem::current_path() / "{stem} #1.h5");
}

TEST(Configs, NameTheLineAndTheNearestKnownName) {
  expect_refusal(instrument + "stages:\n  - dc_removal\n  - apodisation\n",
                 {"cube.yaml:4", "mean 'apodization'"});
  expect_refusal(instrument + "stages:\n  - fft:\n      zerofill: 2\n",
                 {"cube.yaml:4", "mean 'zero_fill'"});
  expect_refusal(instrument + "stages: [apodization: {window: hanning}]",
                 {"cube.yaml:2", "mean 'hann'"});
  expect_refusal(instrument + "stages: [fft]\nouput: {path: a}", {"cube.yaml:3", "mean 'output'"});
  expect_refusal(instrument + "stages: [fft]\nrun:\n  backend: cpu\n  Backend: cuda",
                 {"cube.yaml:5", "repeated"});
  expect_refusal(instrument + "stages: [fft]", {"--set run.memory=1", "mean 'memory_mb'"},
                 {"run.memory=1"});
  expect_refusal(instrument + "stages: [fft]", {"0 'crop' stages"}, {"stages.crop.min=1"});
  expect_refusal(instrument + "stages: [fft]", {"key=value"}, {"run.backend"});
}

TEST(Configs, ExplainCommonSlipsOfTyping) {
  expect_refusal("instrument:\n  opd_step_cm: 0,0001\nstages: [fft]",
                 {"cube.yaml:2", "decimal comma"});
  expect_refusal("instrument: {opd_step_cm: 1,5e-4}\nstages: [fft]",
                 {"cube.yaml:1", "decimal comma"});
  expect_refusal(instrument + "stages:\n\t- fft\n", {"cube.yaml:3", "tab"});
  expect_refusal(instrument + "stages:\n  - fft:\n    zero_fill: 2\n", {"cube.yaml:4", "Indent"});
  expect_refusal(instrument + "stages: [fft: {zero_fill:2}]", {"space after the colon"});
  expect_refusal(instrument + "run:\n  backend:\u00a0cpu\n  threads: 1\n", {"no-break space"});
  expect_refusal(instrument + "stages: [fft", {"not valid YAML"});
  expect_refusal(instrument + "stages: fft", {"must be a list"});
  expect_refusal("", {"stages"});
}

TEST(Configs, SayHowToReorderStages) {
  expect_refusal(instrument + "stages: [fft, apodization]", {"Move apodization above fft"});
  expect_refusal(instrument + "stages: [phase_correction, dc_removal, fft]",
                 {"Move dc_removal above phase_correction"});
  expect_refusal(instrument + "stages: [crop: {min: 1}, fft]", {"Move fft above crop"});
  expect_refusal(instrument + "stages: [apodization, zpd, fft]", {"Move zpd above apodization"});
  expect_refusal(instrument + "stages: [fft, fft]", {"at most one fft"});
  expect_refusal(instrument + "stages: [phase_correction]", {"Add fft after it"});
  expect_refusal(instrument + "stages: [crop: {min: 1}]", {"Add fft before it"});
}

TEST(Configs, PlaceTheImpliedStages) {
  const auto names = [](const std::string& text) {
    std::string list;
    for (const StageConfig& stage : read(text).stages) list += stage.options.name() + " ";
    return list;
  };
  const std::string uneven = "instrument: {opd_positions: {unit: cm}}\ninput: {sweep_axis: 0}\n";
  EXPECT_EQ(names(uneven + "stages: [dc_removal, phase_correction, fft, crop]"),
            "dc_removal resample_opd zpd phase_correction fft average_sweeps crop ");
  EXPECT_EQ(names(uneven + "stages: [zpd, fft, crop, calibration: {hot: a.h5}, resample]"),
            "resample_opd zpd fft crop calibration average_sweeps resample ");
  EXPECT_EQ(names(uneven + "stages: [dc_removal]"), "dc_removal resample_opd ");
}

TEST(Configs, RefuseCorrectionsThatCannotWork) {
  const auto refuses = [](const std::string& stages, const std::string& phrase) {
    expect_refusal(instrument + "stages: [" + stages + "]", {phrase});
  };
  refuses("fft, ratio", "Add phase_correction before fft");
  refuses("phase_correction, ratio, fft", "Move fft above ratio");
  refuses("phase_correction, fft, calibration", "takes the place of phase_correction");
  refuses("phase_correction, nonlinearity, fft", "Move nonlinearity above phase_correction");
  refuses("dc_removal, brightness_correction", "Move brightness_correction above dc_removal");
  refuses("fft, crop, off_axis", "Move off_axis above crop");
  refuses("phase_correction, fft, average_sweeps", "needs input.sweep_axis");
  refuses("resample_opd", "needs instrument.opd_positions");
  refuses("phase_correction: {method: stored}, fft", "reference is missing");
  refuses("phase_correction: {write_phase: maybe}, fft", "true or false");
  refuses("nonlinearity: {coefficients: []}", "list of numbers");
  refuses("binning: {size: [2, 2, 2]}", "one for each of the 2 axes");
  refuses("brightness_correction: {cutoff: 2000}", "625 cm-1 or less");
  refuses("fft, off_axis: {optical_axis: [0, 0], focal_length: 0.05}", "Give it in pixels");
  refuses("fft, resample: {min: 1, max: 2, step: 0.1, unit: um}", "runs from 0 to 5000");
  refuses("fft, resample: {min: 1, max: 2, step: 1e-12}", "limit");
  refuses("fft, replace_flagged: {flags: [saturted]}", "mean 'saturated'");
}

TEST(Configs, NeverGuessTheStep) {
  expect_refusal("stages: [fft]", {"opd_step_cm", "laser_wavenumber"});
  expect_refusal("instrument: {laser_wavenumber: 15798}\nstages: [fft]",
                 {"sample_spacing is missing"});
  expect_refusal("instrument: {sample_spacing: 2}\nstages: [fft]", {"laser_wavenumber is missing"});
  expect_refusal("instrument: {opd_step_cm: 1e-4, laser_wavenumber: 15798}\nstages: [fft]",
                 {"Keep one"});
  for (const std::string step : {"0", "-1e-4", ".nan", "inf", "1e-400", "fast"}) {
    expect_refusal("instrument: {opd_step_cm: " + step + "}\nstages: [fft]", {"above 0"});
  }
}

TEST(Configs, RefuseOptionsThatCannotWork) {
  expect_refusal(instrument + "stages: [fft: {zero_fill: 2, length: 64}]", {"Keep one"});
  expect_refusal(instrument + "stages: [fft: {zero_fill: 1.5}]", {"whole number"});
  expect_refusal(instrument + "stages: [zpd: {index: 100}, fft]", {"zpd.index", "0 to 99"});
  expect_refusal(instrument + "stages: [zpd: {search: [9, 3]}, fft]", {"smaller index first"});
  expect_refusal(instrument + "stages: [dc_removal: {method: polynomial}]", {"order is missing"});
  expect_refusal(instrument + "stages: [dc_removal: {order: 2}]", {"method: polynomial"});
  expect_refusal(instrument + "stages: [fft, crop: {min: 6000}]", {"keeps no bin", "0 to 5000"});
  expect_refusal(instrument + "stages: [fft, crop: {min: 2, max: 1}]", {"Swap"});
}

TEST(Configs, KeepToTheLimits) {
  expect_refusal(instrument + "stages: [fft: {length: 134217729}]", {"134217728"});
  expect_refusal(instrument + "stages: [fft: {zero_fill: 2000000}]", {"134217728"});
  expect_refusal(instrument + "stages: [fft]\nrun: {fft_passes: 1000001}", {"1000000"});
  expect_refusal(std::string(1 << 20, '#') + "\n", {"1 MB"});
  expect_refusal("a: &a [*a]", {"too large"});
  expect_refusal(std::string(100000, '['), {"cube.yaml"});
  std::string many = "dc_removal";
  for (int stage = 0; stage < 64; ++stage) many += ", dc_removal";
  expect_refusal(instrument + "stages: [" + many + "]", {"limit is 64"});
}

TEST(Plans, CropKeepsBinsThatLieOnRoundLimits) {
  for (Index length = 100; length <= 3000; length += 100) {
    const std::string stages =
        "stages: [fft: {length: " + std::to_string(length) + "}, crop: {min: 1000, max: 2000}]";
    const Signal axis = chain_for(read(instrument + stages), 100).output;
    EXPECT_EQ(axis.coordinate(0), 1000) << length;
    EXPECT_EQ(axis.coordinate(axis.length - 1), 2000) << length;
  }
}

TEST(Plans, WarnOfACoarseGridAndOfASingleSidedMagnitude) {
  const auto warnings = [](const std::string& stages, Index zpd) {
    return chain_for(read(instrument + "stages: [" + stages + "]"), 256).warnings(zpd).size();
  };
  EXPECT_EQ(warnings("apodization, fft", 128), 0);
  EXPECT_EQ(warnings("apodization, fft", 32), 1);
  EXPECT_EQ(warnings("apodization: {half_width: 128}, fft", 32), 0);
  EXPECT_EQ(warnings("phase_correction: {method: magnitude}, fft: {zero_fill: 2}", 85), 0);
  EXPECT_EQ(warnings("phase_correction: {method: magnitude}, fft: {zero_fill: 2}", 84), 1);
}

}  // namespace
}  // namespace centerburst
