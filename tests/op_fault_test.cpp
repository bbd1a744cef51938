// Validation is worth only what it notices. Each op has a chain here that passes, and a fault with
// which that chain must fail. An op without one does not link.
//
// A fault changes the op's parameters. An op that has none is left out, replaced, or followed by a
// gain. op::Store, which ends every SampleKernel, is in no program and so has no fault here.

#include <algorithm>
#include <cmath>
#include <deque>

#include "bindings/cpp/recipe_sources.hpp"
#include "centerburst/error.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "pipeline/runner.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/signals.hpp"

namespace centerburst::test {
namespace {

constexpr Index scan_length = 128;
/// Ten times the default tolerance.
constexpr double slightly_more = 1.001;

/// Keeps the numbers that a faulty op points at.
template <class T>
ConstantView<T> kept(std::vector<T> values) {
  static std::deque<std::vector<T>> all;
  return all.emplace_back(std::move(values));
}

template <class T>
void enlarge(ConstantView<T>& view, double factor = slightly_more) {
  std::vector<T> values(view.data, view.data + view.size);
  for (T& value : values) value = static_cast<T>(value * factor);
  view = kept(std::move(values));
}

void enlarge(PreciseView& view) {
  ConstantView<double> values;
  values.data = static_cast<const double*>(view.data);
  values.size = view.size;
  enlarge(values);
  view.data = values.data;
}

void enlarge(ConstantView<TapMatrix::Tap>& view) {
  std::vector<TapMatrix::Tap> taps(view.data, view.data + view.size);
  for (TapMatrix::Tap& tap : taps) {
    for (float& weight : tap.weights.values) weight *= static_cast<float>(slightly_more);
  }
  view = kept(std::move(taps));
}

template <class T>
auto position_of(Program& program) {
  return std::ranges::find_if(program.ops, [](Op& op) { return get_op<T>(op) != nullptr; });
}

using Injection = std::function<void(Program&)>;

template <class T>
Injection change(const std::function<void(T&)>& fault) {
  return [fault](Program& program) { fault(*get_op<T>(*position_of<T>(program))); };
}

template <class T>
void gain_after(Program& program) {
  static const op::Polynomial::Tables gain({slightly_more});
  program.ops.insert(position_of<T>(program) + 1, op::Polynomial(gain));
}

const std::string even_step = "opd_step_cm: 1.25e-4";

struct Fault {
  std::string stages;
  Injection inject;
  /// The keys of `instrument` and of `input`.
  std::string instrument = even_step;
  std::string input = {};
  Shape pixels = {4, 4};
  Part part = Part::spectra;
  bool is_complex = false;
  /// Else the op is in the chain that gives the part.
  bool is_in_source = false;
};

template <class T>
Fault fault_in();

const std::string mertz_chain = usual_stages;
const std::string calibration =
    "dc_removal, fft, crop: {min: 500, max: 1200}, calibration: {hot: {path: bright, kelvin: 350}, "
    "cold: {path: dim, kelvin: 280}";

template <>
Fault fault_in<op::Load>() {
  return {"nonlinearity: {coefficients: [1]}, " + mertz_chain,
          [](Program& program) { program.saturation.high = 1; }};
}
template <>
Fault fault_in<op::Polynomial>() {
  return {"nonlinearity: {coefficients: [1, 1e-6]}, " + mertz_chain,
          change<op::Polynomial>([](auto& op) { enlarge(op.coefficients); })};
}
template <>
Fault fault_in<op::Rescale>() {
  return {"dark: {frame: {path: dim}}, " + mertz_chain,
          change<op::Rescale>([](auto& op) { op.offset = {}; })};
}
template <>
Fault fault_in<op::RepairSpikes>() {
  return {"despike, " + mertz_chain,
          change<op::RepairSpikes>([](auto& op) { op.threshold *= 100; })};
}
template <>
Fault fault_in<op::DivideByTrend>() {
  return {"brightness_correction: {cutoff: 150}, " + mertz_chain,
          change<op::DivideByTrend>([](auto& op) { enlarge(op.inverse); })};
}
template <>
Fault fault_in<op::MapSamples>() {
  return {mertz_chain, change<op::MapSamples>([](auto& op) { enlarge(op.taps); }),
          "opd_positions: {path: positions, unit: cm}"};
}
template <>
Fault fault_in<op::Reorder>() {
  return {"resample_opd: {method: spline}, " + mertz_chain,
          change<op::Reorder>([](auto& op) { op.order = op.order.part(0, scan_length / 4); }),
          "opd_positions: {path: shuffled, unit: cm}"};
}
template <>
Fault fault_in<op::MapByPath>() {
  return {mertz_chain, change<op::MapByPath>([](auto& op) { op.path = {}; }),
          "opd_positions: {path: paths, unit: cm}", "sweep_axis: 0"};
}
template <>
Fault fault_in<op::StraightenFringes>() {
  return {.stages = mertz_chain,
          .inject = change<op::StraightenFringes>([](auto& op) { op.path = {}; }),
          .instrument = "opd_positions: {path: paths, unit: cm}, scan: {columns_per_frame: 1}",
          .pixels = {scan_length + 1, 4}};
}
template <>
Fault fault_in<op::ReadAtInstants>() {
  return {mertz_chain, change<op::ReadAtInstants>([](auto& op) { enlarge(op.weights); }),
          "laser_wavenumber: 4000, sample_spacing: 0.5, laser_signal: {path: laser}"};
}
template <>
Fault fault_in<op::SubtractFit>() {
  return {"dc_removal: {method: linear}, fft",
          change<op::SubtractFit>([](auto& op) { op.order = 0; })};
}
template <>
Fault fault_in<op::FindZpd>() {
  return {mertz_chain, change<op::FindZpd>([](auto& op) { op.first = scan_length / 2; })};
}
template <>
Fault fault_in<op::Weigh>() {
  return {mertz_chain,
          change<op::Weigh>([](auto& op) { op.window.shape.terms[0] *= slightly_more; })};
}
template <>
Fault fault_in<op::Transform>() {
  return {mertz_chain, change<op::Transform>([](auto& op) { op.scale *= slightly_more; })};
}
template <>
Fault fault_in<op::MakeReal>() {
  return {mertz_chain, change<op::MakeReal>([](auto& op) { op.value = BinValue::magnitude; })};
}
template <>
Fault fault_in<op::SelectBins>() {
  return {mertz_chain + ", crop: {min: 500, max: 1500}",
          change<op::SelectBins>([](auto& op) { ++op.first; })};
}
template <>
Fault fault_in<op::Mirror>() {
  return {mertz_chain, change<op::Transform>([](auto& op) { op.first_bin = 0; }),
          even_step + ", folding_order: 1"};
}
template <>
Fault fault_in<op::JoinTransforms>() {
  return {.stages = "dc_removal, phase_correction: {method: mertz_signed}, fft",
          .inject = change<op::Transform>([](auto& op) { ++op.first_bin; }),
          .is_complex = true};
}
template <>
Fault fault_in<op::ProjectOnTable>() {
  return {"dc_removal, phase_correction: {method: stored, reference: {path: bright}}, fft",
          [](Program& program) {
            *position_of<op::ProjectOnTable>(program) = op::MakeReal{BinValue::magnitude};
          }};
}
template <>
Fault fault_in<op::Angle>() {
  return {.stages = "dc_removal, phase_correction: {write_phase: true}, fft",
          .inject =
              [](Program& program) {
                *position_of<op::Angle>(program) = op::MakeReal{BinValue::magnitude};
              },
          .part = Part::phase};
}
template <>
Fault fault_in<op::InterpolatePhase>() {
  return {.stages = "dc_removal, phase_correction: {write_phase: true, length: 16}, fft",
          .inject = change<op::InterpolatePhase>([](auto& op) { op.stride *= 2; }),
          .part = Part::phase};
}
template <>
Fault fault_in<op::Ratio>() {
  return {mertz_chain + ", crop: {min: 500, max: 1200}, ratio: {background: {path: bright}}",
          change<op::Ratio>([](auto& op) { op.as_absorbance = false; })};
}
template <>
Fault fault_in<op::Calibrate>() {
  return {calibration + "}", change<op::Calibrate>([](auto& op) { enlarge(op.span); })};
}
template <>
Fault fault_in<op::InvertPlanck>() {
  return {calibration + ", result: brightness_temperature}",
          change<op::InvertPlanck>([](auto& op) { enlarge(op.numerator); })};
}
template <>
Fault fault_in<op::Interpolate>() {
  return {mertz_chain + ", resample: {min: 600, max: 1100, step: 20}",
          change<op::Interpolate>([](auto& op) { enlarge(op.positions); })};
}
template <>
Fault fault_in<op::InheritFlags>() {
  return {"despike, " + mertz_chain + ", ratio: {background: {path: spiked}}",
          [](Program& program) {
            std::erase_if(program.ops, [](Op& op) { return get_op<op::InheritFlags>(op); });
          }};
}
template <>
Fault fault_in<op::BinPixels>() {
  return {"binning: {size: 2}, " + mertz_chain, gain_after<op::BinPixels>};
}
template <>
Fault fault_in<op::Average>() {
  return {.stages = mertz_chain,
          .inject =
              [](Program& program) {
                Op& op = *position_of<op::Average>(program);
                op = op::StandardError{get_op<op::Average>(op)->choice};
              },
          .input = "sweep_axis: 0"};
}
template <>
Fault fault_in<op::StandardError>() {
  return {.stages = mertz_chain +
                    ", crop: {min: 500, max: 1200}, ratio: {background: {path: bright}}, "
                    "average_sweeps: {write_noise: true}",
          .inject =
              [](Program& program) {
                Op& op = *position_of<op::StandardError>(program);
                op = op::Average{get_op<op::StandardError>(op)->choice};
              },
          .input = "sweep_axis: 0",
          .part = Part::noise};
}
template <>
Fault fault_in<op::CoAdd>() {
  return {.stages = "co_add, " + mertz_chain,
          .inject = gain_after<op::CoAdd>,
          .input = "sweep_axis: 0"};
}
template <>
Fault fault_in<op::Blend>() {
  return {.stages =
              "dc_removal, fft, crop: {min: 500, max: 1200}, calibration: {cold: {path: dim, "
              "kelvin: 280}, "
              "hot: [{path: bright, kelvin: 350, time: 0}, {path: spiked, kelvin: 351, time: 4}]}",
          .inject = change<op::Blend>([](auto& op) { op.share = 1; }),
          .input = "time: 3",
          .is_in_source = true};
}
template <>
Fault fault_in<op::ReplaceFlagged>() {
  return {"despike, " + mertz_chain + ", replace_flagged: {flags: [spike_repaired]}",
          change<op::ReplaceFlagged>([](auto& op) { op.wanted = 0; })};
}
template <>
Fault fault_in<op::Unshear>() {
  return {.stages = mertz_chain,
          .inject = change<op::Assemble>([](auto& op) { op.is_reversed = !op.is_reversed; }),
          .instrument = even_step + ", scan: {columns_per_frame: 1}",
          .pixels = {scan_length + 3, 2}};
}
template <>
Fault fault_in<op::Assemble>() {
  return {.stages = mertz_chain,
          .inject = change<op::Assemble>([](auto& op) { enlarge(op.step_weights, 1.01); }),
          .instrument = even_step + ", scan: {columns_per_frame: 1.3}",
          .pixels = {scan_length, 2}};
}
template <>
Fault fault_in<op::Steady>() {
  return {"steady: {offsets: {path: jitter}}, " + mertz_chain,
          change<op::Steady>([](auto& op) { enlarge(op.offsets, 1.1); })};
}
template <>
Fault fault_in<op::Correlate>() {
  return {"matched_filter: {reference: {path: pulse}}",
          change<op::Correlate>([](auto& op) { enlarge(op.reference); })};
}
template <>
Fault fault_in<op::Call>() {
  return {mertz_chain + ", callback: {name: nudge}", change<op::Call>([](auto& op) {
            static const Callback idle = [](const StageView& /*view*/) {};
            op.callback = &idle;
          })};
}

template <>
Fault fault_in<op::LoadSpectra>() {
  return {"crop: {min: 5}", change<op::LoadSpectra>([](auto& op) { op.is_descending = true; }),
          "wavenumber: {path: bins}"};
}

/// Bursts that differ from pixel to pixel, on a pedestal.
std::vector<float> bursts(const Shape& pixels, double area, bool has_spike = false) {
  std::vector<float> values;
  for (Index pixel = 0; pixel < volume(pixels); ++pixel) {
    const double own_area = area * (1 + 0.05 * static_cast<double>(pixel % 7));
    const Row row = interferogram(scan_length, 40.2, {{0.11, 0.04, own_area}}, 0.3, 2 * area) +
                    noise(scan_length, pixel, -area / 100, area / 100);
    values.insert(values.end(), row.begin(), row.end());
  }
  if (has_spike) values[5 * scan_length + 100] += static_cast<float>(area / 2);
  return values;
}

std::vector<double> uneven_positions() {
  std::vector<double> positions = noise(scan_length, 1, -0.2 * step_cm, 0.2 * step_cm);
  for (Index i = 0; i < scan_length; ++i) positions[i] += static_cast<double>(i) * step_cm;
  return positions;
}

template <class T>
bool has_op(Program& program) {
  if constexpr (std::is_same_v<T, op::Load>) {
    return find_kernel<TransformKernel>(cpu::kernels_of(program))->has_prologue;
  } else if constexpr (std::is_constructible_v<RowOp, T>) {
    // Some are made only when the ops are grouped.
    for (const Kernel& kernel : cpu::kernels_of(program)) {
      if (std::get_if<T>(std::get_if<RowOp>(&kernel.work)) != nullptr) return true;
      const auto* transform = std::get_if<TransformKernel>(&kernel.work);
      const auto is_it = [](const RowOp& op) { return std::holds_alternative<T>(op); };
      if (transform != nullptr && std::ranges::any_of(transform->epilogue, is_it)) return true;
    }
  }
  if constexpr (std::is_constructible_v<Op, T>) return position_of<T>(program) != program.ops.end();
  return false;
}

class OpFaults : public OnEveryBackend {
 protected:
  template <class... Ops>
  static void check_each(std::type_identity<std::variant<Ops...>> /*list*/) {
    (check_each(std::type_identity<Ops>()), ...);
  }

  template <class T>
  static void check_each(std::type_identity<T> /*op*/) {
    check<T>(fault_in<T>());
  }

  template <class T>
  static void check(const Fault& fault) {
    SCOPED_TRACE(testing::internal::GetTypeName<T>());
    EXPECT_NO_THROW(run(fault, [](Program& program) { EXPECT_TRUE(has_op<T>(program)); }));
    try {
      run(fault, fault.inject);
      ADD_FAILURE() << "the fault passed validation";
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::validation) << error.what();
    }
  }

 private:
  static void run(const Fault& fault, const Injection& inject) {
    // Complex samples are the same numbers in pairs.
    const Shape shape = with_axis(fault.pixels, 2, scan_length / (fault.is_complex ? 2 : 1));
    const SampleFormat format{SampleType::float32, fault.is_complex};
    const std::vector<float> scene = bursts(fault.pixels, 1000, true);
    const std::vector<float> bright = bursts(fault.pixels, 2000);
    const std::vector<float> dim = bursts(fault.pixels, 400);
    std::vector<float> spiked = bright;
    spiked[100] += 1000;
    const Row positions = uneven_positions();
    Row shuffled = positions;
    std::swap(shuffled[40], shuffled[41]);
    Row paths;
    for (const double stretch : {1.0, 1.01, 1.02, 1.03}) {
      for (const double position : positions) paths.push_back(stretch * position);
    }
    Row laser(scan_length);
    for (Index i = 0; i < scan_length; ++i) laser[i] = std::cos(static_cast<double>(i));
    Row bins(scan_length);
    std::iota(bins.begin(), bins.end(), 0);
    const Row jitter = noise(2 * scan_length, 2, -0.4, 0.4);
    const Row pulse = noise(9, 3, -1, 1);
    const std::vector<Index> extent(shape.begin(), shape.end());

    Recipe recipe{"input: {" + fault.input + "}\ninstrument: {" + fault.instrument +
                  "}\nstages: [" + fault.stages + "]\nrun: {validate: all, " + GetParam().run +
                  "}"};
    recipe.sources = {{"bright", {bright.data(), extent}},
                      {"dim", {dim.data(), extent}},
                      {"spiked", {spiked.data(), extent}},
                      {"positions", {positions.data(), {scan_length}}},
                      {"shuffled", {shuffled.data(), {scan_length}}},
                      {"paths", {paths.data(), {4, scan_length}}},
                      {"laser", {laser.data(), {scan_length}}},
                      {"jitter", {jitter.data(), {scan_length, 2}}},
                      {"bins", {bins.data(), {scan_length}}},
                      {"pulse", {pulse.data(), {9}}}};
    recipe.callbacks = {{"nudge", nudge}};
    const ArraySource input({scene.data(), Box::whole(shape)}, format);

    engine::Plan plan(read_recipe(recipe), {shape, format}, RecipeSources(recipe));
    const Chain* faulty = plan.find_result(fault.part);
    for (const Chain* other : plan.all_chains()) {
      if (fault.is_in_source && has_op<op::Blend>(const_cast<Program&>(other->program)))
        faulty = other;
    }
    auto& chain = const_cast<Chain&>(*faulty);
    const Saturation saturation = chain.program.saturation;
    inject(chain.program);
    const Options& settings = plan.config().run;
    plan.fit({{present_backends(settings).front(), settings}, input.storage()});
    plan.restore_sources();
    if (fault.is_in_source) return;
    std::ignore = plan.backend(chain);
    // The reference reads this setting from the program too.
    chain.program.saturation = saturation;

    std::vector<float> results(volume(chain.output.pixels) * chain.program.output_floats);
    ArraySink sink;
    sink.add(fault.part, results.data(), chain.output.pixels, chain.program.output_bytes());
    engine::Runner(plan).run(input, sink);
  }
};
ON_EVERY_BACKEND(OpFaults);

TEST_P(OpFaults, FailValidation) {
  if (is_reference()) GTEST_SKIP() << "the reference runs no ops";
  check_each(std::type_identity<Op>());
  check_each(std::type_identity<LoadOp>());
  check<op::MapSamples>({"dc_removal, resample_opd: {method: least_squares}, fft",
                         change<op::MapSamples>([](auto& op) { enlarge(op.taps); }),
                         "opd_positions: {path: positions, unit: cm}"});
}

}  // namespace
}  // namespace centerburst::test
