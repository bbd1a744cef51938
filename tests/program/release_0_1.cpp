// Uses each class of the C++ headers of 0.1.0, as a program written for that release would.

#include <centerburst/centerburst.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>

namespace cb = centerburst;

#define EXPECT(condition) expect(condition, #condition, __LINE__)

namespace {

constexpr std::int64_t samples = 64;
constexpr std::int64_t centre = 24;

void expect(bool holds, const char* text, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: %s\n", line, text);
  std::exit(1);
}

bool near(std::complex<double> found, std::complex<double> expected) {
  return std::abs(found - expected) < 1e-3;
}

/// A band around 2000 cm-1.
std::vector<float> burst(double height) {
  std::vector<float> values(samples);
  for (std::int64_t i = 0; i < samples; ++i) {
    const auto t = static_cast<double>(i - centre);
    values[i] =
        static_cast<float>(height * std::exp(-t * t / 16) * std::cos(std::numbers::pi * t / 2));
  }
  return values;
}

void restore_a_spectrum() {
  const std::vector<float> background = burst(4);
  const std::vector<float> sample = burst(1);
  const cb::ConstArray input(sample.data(), {1, samples});
  const auto triple = [](const cb::StageView& view) {
    EXPECT(view.origin[0] == 0 && view.zpd[0] == centre && view.flags[0] == 0);
    for (std::int64_t bin = 0; bin < view.values.shape().back(); ++bin)
      static_cast<float*>(view.values.data())[bin] *= 3;
  };
  const cb::Recipe recipe = cb::make_recipe(
      {.laser_wavenumber = 16000, .sample_spacing = 4},
      {cb::stage::DcRemoval{.method = cb::stage::DcRemoval::Method::linear},
       cb::stage::Apodization{.window = cb::WindowKind::norton_beer_strong},
       cb::stage::PhaseCorrection{.ramp = cb::RampKind::linear, .write_phase = true},
       cb::stage::Fft{.length = 128}, cb::stage::Crop{.min = 1990, .max = 2100},
       cb::stage::Ratio{.background = {background.data(), {samples}},
                        .result = cb::stage::Ratio::Result::transmittance},
       triple});
  const cb::Plan plan(recipe, input.layout(), {cb::BackendKind::cpu, 1});
  for (const char* words : {"method: linear", "norton_beer_strong", "ramp: linear", "length: 128"})
    EXPECT(plan.config().find(words) != std::string::npos);
  const cb::Products& products = plan.products();
  EXPECT(plan.input().shape == input.layout().shape && products.spectra.count() == 2);
  EXPECT(products.quantity == "transmittance" && products.axis_name == "wavenumber");
  EXPECT(near(products.axis.at(0), 2000) && near(products.phase_axis.at(1), 2062.5));
  EXPECT(products.zpd && products.phase && !products.noise && products.offsets.empty());

  std::array<float, 2> spectrum{};
  std::array<float, 2> phase{99, 99};
  std::int32_t zpd = 0;
  std::uint32_t flags = 99;
  const cb::Results results{.spectra = {spectrum.data(), products.spectra.shape},
                            .zpd = cb::Array(&zpd, products.zpd->shape),
                            .flags = cb::Array(&flags, products.flags.shape),
                            .phase = cb::Array(phase.data(), products.phase->shape)};
  cb::Runner runner(plan);
  runner.run(input, results);
  EXPECT(near(spectrum[0], 0.75) && near(phase[0], 0) && zpd == centre && flags == 0);

  std::optional<cb::ErrorKind> kind;
  try {
    runner.run(input, results, {.on_progress = [](double) { return false; }});
  } catch (const cb::Error& error) {
    kind = error.kind();
  }
  EXPECT(kind == cb::ErrorKind::cancelled);
}

void take_live_frames() {
  const cb::Recipe recipe{"instrument: {opd_step_cm: 1.25e-4}", {"stages=[phase_correction, fft]"}};
  std::int64_t received = 0;
  const auto receive = [&](const cb::Delivery& cube) {
    EXPECT(cube.number == received++ && cube.delay_seconds >= 0 && cube.delay_seconds < 600);
    EXPECT(cube.spectra.shape().back() == 33 && !cube.noise && !cube.phase);
    EXPECT(*static_cast<const std::int32_t*>(cube.zpd.value().data()) == centre);
  };
  cb::Live live(recipe, {{cb::SampleType::float32}, {1}},
                {.frames = samples, .queue = 4, .overflow = cb::Overflow::drop}, receive);
  const std::vector<float> frames = burst(1);
  for (int cube = 0; cube < 2; ++cube) EXPECT(live.push({frames.data(), {samples, 1}}));
  live.finish();
  const cb::LiveCounts counts = live.counts();
  EXPECT(counts.frames == 2 * samples && counts.delivered == 2 && counts.dropped == 0);
  EXPECT(received == 2 && near(live.products().axis.at(16), 2000));
}

void correlate() {
  std::array<std::complex<float>, 4> values{0, 1, 0, 0};
  const cb::Array array(values.data(), {4});
  cb::Transform transform({4});
  transform.forward(array, array);
  EXPECT(near(values[1], {0, -1}));
  transform.inverse(array, array);
  EXPECT(near(values[1], 1));

  const std::array<float, 3> pulse{1, 2, -1};
  const std::array<float, 8> signal{0, 0, 0, 0, 0.5, 1, -0.5, 0};
  std::array<float, 8> echo{};
  cb::MatchedFilter filter({pulse.data(), {3}}, 8, {.circular = true});
  EXPECT(filter.first_lag() == 0 && filter.lags() == 8);
  filter.run({signal.data(), {8}}, {echo.data(), {8}});
  EXPECT(near(echo[4], 0.5));
}

}  // namespace

int main() {
  EXPECT(cb::is_available(cb::BackendKind::reference));
  restore_a_spectrum();
  take_live_frames();
  correlate();
  std::puts(cb::version);
}
