#include "tools/bench/length_sweep.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "pipeline/runner.hpp"

namespace centerburst {
namespace {

constexpr double largest_error = 2e-5;

/// The frequency rises from 0.05 cycles a sample by `sweep`, as the position to the given power.
struct Chirp {
  const char* name;
  double sweep;
  double power;

  [[nodiscard]] std::vector<float> sample(Index length) const {
    std::vector<float> signal(length);
    for (Index i = 0; i < length; ++i) {
      const auto n = static_cast<double>(i);
      const double cycles =
          n * (0.05 + sweep / (power + 1) * std::pow(n / static_cast<double>(length), power));
      signal[i] = static_cast<float>(std::sin(2 * std::numbers::pi * cycles));
    }
    return signal;
  }
};

constexpr std::array<Chirp, 3> signals{
    {{"sine", 0, 0}, {"linear_chirp", 0.4, 1}, {"nonlinear_chirp", 0.4, 3}}};

/// A step of 1/2 and a ZPD of 0 make the `fft` stage the plain transform.
Config plain_transform(Index length) {
  return read_config(parse_tree(
      fmt::format("{{instrument: {{opd_step_cm: 0.5}}, run: {{gpu_fft: cufft, validate: none}}, "
                  "stages: [zpd: {{index: 0}}, fft: {{length: {}}}]}}",
                  length),
      {"--lengths", {}}));
}

PreparedTransform prepare_backend(BackendKind kind, std::span<const float> signal) {
  struct State {
    engine::Plan plan;
    HostBuffer samples{nullptr, nullptr};
    HostBuffer bins{nullptr, nullptr};
    ArraySink sink;
    std::optional<engine::Runner> runner;

    explicit State(Index length)
        : plan(plain_transform(length), {{length}, {SampleType::float32}}, NoSources()) {}
  };
  const Box all = Box::whole({std::ssize(signal)});
  const auto state = std::make_shared<State>(std::ssize(signal));
  engine::Plan& plan = state->plan;
  plan.fit({{kind, plan.config().run}, ArraySource({nullptr, all}, {}).storage()});
  const Index bytes = plan.spectra().program.output_bytes();
  state->samples = plan.backend(plan.spectra()).allocate(std::ssize(std::as_bytes(signal)));
  state->bins = plan.backend(plan.spectra()).allocate(bytes);
  std::ranges::copy(std::as_bytes(signal), state->samples.get());
  state->sink.add(Part::spectra, state->bins.get(), {}, bytes);
  state->runner.emplace(plan).reserve(plan.spectra());
  return {[state, source = ArraySource({state->samples.get(), all}, {})] {
            state->runner->run(source, state->sink);
          },
          reinterpret_cast<const float*>(state->bins.get())};
}

double relative_error(const float* found, const float* expected, Index length) {
  double difference = 0;
  double norm = 0;
  for (Index i = 0; i < 2 * (length / 2 + 1); ++i) {
    difference += std::pow(double{found[i]} - expected[i], 2);
    norm += std::pow(double{expected[i]}, 2);
  }
  return std::sqrt(difference / norm);
}

}  // namespace

std::vector<Contender> backend_contenders() {
  std::vector<Contender> contenders;
  for (const BackendKind kind : present_backends(plain_transform(2).run)) {
    if (kind == BackendKind::reference) continue;
    contenders.push_back({std::string(to_string(kind)),
                          [kind](auto signal) { return prepare_backend(kind, signal); }});
  }
  return contenders;
}

std::vector<Index> default_sweep_lengths() {
  return {1 << 8, 1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 4'000'000, 1 << 22};
}

LengthSweep sweep_lengths(const std::vector<Contender>& contenders,
                          const std::vector<Index>& lengths, Index repeats) {
  LengthSweep sweep;
  for (const Index length : lengths) {
    for (const Chirp& chirp : signals) {
      const std::vector<float> signal = chirp.sample(length);
      const PreparedTransform reference = prepare_backend(BackendKind::reference, signal);
      reference.run();
      for (const Contender& contender : contenders) {
        const Stopwatch watch;
        const PreparedTransform transform = contender.prepare(signal);
        const double setup_seconds = watch.seconds();
        if (!transform.run) continue;
        const Timing seconds = time_repeats(repeats, transform.run);
        const double error = relative_error(transform.bins, reference.bins, length);
        if (!(error <= largest_error)) {
          fail(ErrorKind::validation,
               "{} differs from the reference by {:.1e} on a {} of {} points.", contender.name,
               error, chirp.name, length);
        }
        sweep.results.push_back(
            {contender.name, chirp.name, length, seconds, setup_seconds, error});
      }
    }
  }
  return sweep;
}

Json LengthSweep::to_json() const {
  std::vector<Json> rows;
  rows.reserve(results.size());
  for (const LengthResult& result : results) {
    rows.push_back(Json::object({{"backend", result.contender},
                                 {"signal", result.signal},
                                 {"length", result.length},
                                 {"passes", 1},
                                 {"seconds", result.seconds.median},
                                 {"fastest_seconds", result.seconds.fastest},
                                 {"slowest_seconds", result.seconds.slowest},
                                 {"setup_seconds", result.setup_seconds},
                                 {"error", result.error}}));
  }
  return Json::object({{"results", Json::array(rows)}});
}

Plot LengthSweep::to_plot() const {
  Plot plot{"One transform of a linear chirp, host memory to host memory", "points", "seconds"};
  for (const LengthResult& result : results) {
    if (result.signal == "linear_chirp")
      plot.add(result.contender, static_cast<double>(result.length), result.seconds.median);
  }
  return plot;
}

std::string LengthSweep::to_table() const {
  constexpr const char* row = "{:>9}  {:<16} {:<9} {:>9} {:>7} {:>9} {:>8}\n";
  std::string text =
      fmt::format(row, "length", "signal", "backend", "time", "spread", "set-up", "error");
  for (const LengthResult& result : results) {
    text += fmt::format(row, result.length, result.signal, result.contender,
                        format_seconds(result.seconds.median),
                        fmt::format("{:.0f}%", 100 * result.seconds.spread()),
                        format_seconds(result.setup_seconds), fmt::format("{:.1e}", result.error));
  }
  return text;
}

}  // namespace centerburst
