#include "kernels/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/overloaded.hpp"

namespace centerburst {
namespace {

/// Removes and returns the last step if it is a T.
template <class T>
std::optional<T> take_last(std::vector<HeadStep>& steps) {
  if (steps.empty() || !std::holds_alternative<T>(steps.back())) return std::nullopt;
  const T last = std::get<T>(steps.back());
  steps.pop_back();
  return last;
}

/// Moves each crop ahead of the averages just before it, where it can join the chain.
std::vector<Op> crop_early(std::vector<Op> ops) {
  for (std::size_t i = 1; i < ops.size(); ++i) {
    if (std::holds_alternative<op::SelectBins>(ops[i]) &&
        std::holds_alternative<op::Average>(ops[i - 1]))
      std::swap(ops[i], ops[i - 1]);
  }
  return ops;
}

/// The phase segment as an interferogram of its own.
Chain segment_of(Chain chain) {
  const auto segment =
      std::ranges::find(chain.weights, WeightStep::Kind::phase_segment, &WeightStep::kind);
  segment->kind = WeightStep::Kind::short_window;
  chain.weights.erase(segment + 1, chain.weights.end());
  return chain;
}

class Scheduler {
 public:
  Scheduler(Schedule& schedule, const Schedule::Target& target)
      : schedule_(schedule),
        program_(schedule.program),
        target_(target),
        ops_(crop_early(program_.ops)) {}

  void run() {
    while (next_ < std::ssize(ops_)) std::visit([&](const auto& op) { add(op); }, ops_[next_++]);
    if (schedule_.chains.empty() && !schedule_.correlation) add_head(false, false);
  }

 private:
  using enum WeightStep::Kind;

  void add(const op::Polynomial& op) {
    head_.emplace_back(
        step::Polynomial{place(*op.coefficients), static_cast<int>(op.coefficients->size())});
  }
  void add(const op::Rescale& op) {
    head_.emplace_back(step::Rescale{{op.offset}, {op.gain}, {op.gain_offset}});
  }
  void add(const op::RepairSpikes& op) { head_.emplace_back(step::RepairSpikes{op}); }
  void add(const op::DivideByTrend& op) {
    head_.emplace_back(step::DivideByTrend{place(*op.trend), op.least});
  }
  void add(const op::MapSamples& op) { head_.emplace_back(step::MapSamples{place(*op.map)}); }
  void add(const op::SubtractFit& op) { head_.emplace_back(step::SubtractFit{op.order}); }
  void add(const op::FindZpd& op) {
    head_.emplace_back(step::FindZpd{op, {op.given}});
    find_zpd_ = op;
  }
  // Only windows can be followed by anything but weights and the transform.
  void add(const op::Weigh& op) {
    head_.emplace_back(step::Weigh{{op.within_short_wing ? short_window : window, op.window}});
  }
  void add(const op::TakePhaseSegment& op) {
    head_.emplace_back(step::Weigh{{phase_segment, op.window}});
  }
  void add(const op::Ramp& op) {
    head_.emplace_back(step::Weigh{{op.smooth ? smooth_ramp : linear_ramp, {}}});
  }

  void add(const op::Assemble& op) {
    const Flight& flight = *op.flight;
    if (flight.is_on_frames() && head_.empty() && !program_.format.is_complex) {
      ++level_;
      const Index bytes = program_.format.bytes();
      return add_leg(
          step::Unshear{flight.detector.is_deskewed ? 0 : std::llround(1 / flight.spacing),
                        flight.is_reversed, static_cast<int>(bytes)},
          program_.samples, bytes);
    }
    const auto if_any = [&](const auto& values) {
      return values.empty() ? nullptr : place(values);
    };
    follow(step::ScanPath{flight.spacing, flight.is_reversed, if_any(flight.travelled),
                          flight.detector.row_axis ? place(flight.drift) : nullptr,
                          if_any(flight.entry), flight.furthest, flight.follows_swath,
                          flight.detector.is_deskewed});
  }

  void add(const op::Steady& op) {
    follow(step::ShakePath{place(*op.offsets), 2 * program_.samples});
  }

  /// Has the next head start from the frames, corrected by the steps so far.
  template <class Path>
  void follow(const Path& path) {
    if (!head_.empty()) add_head(true, false);
    ++level_;
    start_ = step::Follow<Path>{{}, path};
  }

  void add(const op::Correlate& op) {
    add_head(false, false);
    schedule_.correlation = op;
    schedule_.legs.push_back({Schedule::CorrelationLeg{}, std::ssize(schedule_.legs) - 1, level_,
                              program_.output_floats, program_.output_bytes()});
  }

  void add(const op::BinPixels& /*op*/) {
    add_head(true, false);
    ++level_;
    handed_on_ = SampleType::float64;
    add_leg(step::BinPixels{}, schedule_.legs.back().width, size_of<double>);
  }

  void add(const op::Transform& transform) {
    Chain chain{.sample_type = program_.format.type,
                .samples = program_.samples,
                .find_zpd = find_zpd_,
                .length = transform.length,
                .scale = transform.scale,
                .passes = program_.passes,
                .bins = {0, transform.length / 2 + 1}};
    while (const auto weigh = take_last<step::Weigh>(head_))
      chain.weights.insert(chain.weights.begin(), weigh->window);
    const auto projection = take_next<op::ProjectOnPhase>();
    const Finish finish = projection                   ? Finish::projection
                          : take_next<op::Magnitude>() ? Finish::magnitude
                                                       : Finish::complex;
    op::SelectBins bins{0, transform.bins};
    crop(bins);
    parts_ = finish == Finish::complex ? 2 : 1;

    const bool keep_sign = projection && projection->keep_sign;
    if (program_.format.is_complex || keep_sign) {
      const Index first =
          ((transform.first_bin + bins.first) % chain.length + chain.length) % chain.length;
      add_separate_chains(
          chain,
          {finish, keep_sign, program_.format.is_complex, static_cast<int>(chain.length),
           static_cast<int>(first), static_cast<int>(program_.samples)},
          bins.count);
      return;
    }
    const bool is_mirrored = transform.first_bin % chain.length != 0;
    chain.finish = finish;
    chain.bins = {is_mirrored ? transform.bins - bins.first - bins.count : bins.first, bins.count};
    const auto segment = std::ranges::find(chain.weights, phase_segment, &WeightStep::kind);
    if (segment != chain.weights.end())
      chain.phase_reach = std::min(segment->window.half_width, (chain.samples - 1) / 2);
    if (!absorb_head(chain)) follow_head(chain);
    add_chain(chain, std::ssize(schedule_.legs) - 1);
    if (is_mirrored) add_leg(step::Mirror{parts_ == 2}, width());
  }

  // add(op::Transform) takes these.
  void add(const op::ProjectOnPhase& /*op*/) {}
  void add(const op::Magnitude& /*op*/) {}

  void add(op::SelectBins bins) {
    crop(bins);
    add_leg(step::SelectBins{static_cast<int>(bins.first * parts_)}, bins.count * parts_);
  }
  void add(const op::ProjectOnTable& op) { add_real_result(step::ProjectOnTable{{op.phase}}); }
  void add(const op::Angle& /*op*/) { add_real_result(step::Angle{}); }
  void add(const op::Calibrate& op) {
    add_real_result(step::Calibrate{{op.hot}, {op.cold}, place(*op.span), place(*op.base)});
  }
  void add(const op::InvertPlanck& op) {
    add_leg(step::InvertPlanck{place(*op.numerator), place(*op.radiance)}, width());
  }

  void add(const op::Ratio& op) {
    const step::Ratio ratio{{op.background}, op.as_absorbance};
    auto* chain = std::get_if<Schedule::ChainLeg>(&schedule_.legs.back().work);
    if (chain == nullptr || !schedule_.legs.back().calls.empty()) return add_leg(ratio, width());
    chain->ratio = ratio;
  }

  void add(const op::Interpolate& op) {
    op::SelectBins bins{0, std::ssize(*op.positions)};
    crop(bins);
    add_leg(step::Interpolate{place(*op.positions) + bins.first,
                              op.origin,
                              place(*op.gains) + bins.first,
                              {op.scale},
                              place(*op.kernel),
                              op.taps,
                              static_cast<int>(op.kernel->size()) / op.taps - 1,
                              parts_},
            bins.count * parts_);
  }

  void add(const op::InheritFlags& op) { schedule_.inherited_flags.push_back(op.flags); }

  void add(const op::Call& op) {
    const bool is_spectrum = !schedule_.chains.empty();
    if (!is_spectrum) {
      add_head(false, false);
      handed_on_ = SampleType::float32;
      keeps_zpd_ = op.has_zpd;
    }
    schedule_.legs.back().calls.push_back(
        {op, is_spectrum ? parts_ == 2 : program_.format.is_complex});
  }

  void add(const op::Average& op) {
    ++level_;
    add_leg(step::Average{{}, op.standard_error}, width());
  }

  void add(const op::ReplaceFlagged& op) {
    ++level_;
    add_leg(step::ReplaceFlagged{{}, op.flags}, width());
  }

  template <class T>
  std::optional<T> take_next() {
    if (next_ == std::ssize(ops_) || !std::holds_alternative<T>(ops_[next_])) return std::nullopt;
    return std::get<T>(ops_[next_++]);
  }

  /// Narrows `bins` by the crops that come next.
  void crop(op::SelectBins& bins) {
    while (const auto more = take_next<op::SelectBins>())
      bins = {bins.first + more->first, more->count};
  }

  /// Whether the chain can read the samples as they are, and do all that the head would.
  bool absorb_head(Chain& chain) const {
    using enum SampleType;
    const SampleType type = chain.sample_type;
    if (handed_on_ || !std::holds_alternative<step::Load>(start_) ||
        !(type == uint16 || type == int16 || type == float32 ||
          (type == float64 && target_.reads_float64)))
      return false;
    std::vector<HeadStep> rest = head_;
    const bool ends_with_zpd = take_last<step::FindZpd>(rest).has_value();
    const auto fit = take_last<step::SubtractFit>(rest);
    if (!ends_with_zpd || !rest.empty() || (fit && fit->order > 0)) return false;
    chain.remove_mean = fit.has_value();
    chain.saturation = program_.saturation;
    return true;
  }

  void follow_head(Chain& chain) {
    add_head(false, true);
    chain.sample_type = SampleType::float32;
    chain.after_head = true;
  }

  void add_separate_chains(Chain chain, const step::JoinTransforms& join, Index bins) {
    follow_head(chain);
    const Index head = std::ssize(schedule_.legs) - 1;
    if (join.finish == Finish::projection) add_chain(segment_of(chain), head);
    std::erase_if(chain.weights, [](const WeightStep& step) { return step.kind == phase_segment; });
    add_chain(chain, head);
    add_leg(join, bins * parts_);
  }

  void add_head(bool stores_float64, bool stores_planes) {
    const Index width = program_.samples * program_.format.parts();
    const step::Load load{program_.saturation, handed_on_.has_value(),
                          keeps_zpd_ ? -1 : static_cast<int>(find_zpd_.first)};
    std::visit(
        Overloaded{[&](step::Load& own) { own = load; }, [&](auto& follow) { follow.load = load; }},
        start_);
    schedule_.legs.push_back(
        {Schedule::HeadLeg{std::exchange(start_, {}), std::exchange(head_, {}), stores_float64,
                           stores_planes},
         std::ssize(schedule_.legs) - 1, level_, width,
         width * (stores_float64 ? size_of<double> : size_of<float>),
         SampleFormat{handed_on_.value_or(program_.format.type), program_.format.is_complex}});
  }

  void add_chain(const Chain& chain, Index source) {
    const Index width = chain.output_floats();
    schedule_.legs.push_back({Schedule::ChainLeg{std::ssize(schedule_.chains),
                                                 {chain.after_head ? no_table : find_zpd_.given}},
                              source,
                              level_,
                              width,
                              width * program_.format.parts() * size_of<float>,
                              {chain.sample_type}});
    schedule_.chains.push_back(chain);
  }

  void add_leg(const ValueStep& step, Index width, Index number_bytes = size_of<float>) {
    schedule_.legs.push_back(
        {step, std::ssize(schedule_.legs) - 1, level_, width, width * number_bytes});
  }

  void add_real_result(const ValueStep& step) {
    parts_ = 1;
    add_leg(step, width() / 2);
  }

  [[nodiscard]] Index width() const { return schedule_.legs.back().width; }

  template <class T>
  [[nodiscard]] const T* place(const std::vector<T>& constants) const {
    if (!target_.place) return constants.data();
    return static_cast<const T*>(target_.place(std::as_bytes(std::span(constants))));
  }

  [[nodiscard]] step::MatrixView place(const BandedMatrix& matrix) const {
    return {place(matrix.first), place(matrix.weights), static_cast<int>(matrix.rows()),
            static_cast<int>(matrix.taps)};
  }

  [[nodiscard]] step::MapView place(const LinearMap& map) const {
    return {place(map.before), place(map.factors.entries), static_cast<int>(map.factors.rows()),
            place(map.after)};
  }

  Schedule& schedule_;
  const Program& program_;
  const Schedule::Target& target_;
  std::vector<Op> ops_;
  Index next_ = 0;
  /// The steps on the interferogram that no leg has taken yet.
  HeadStart start_;
  std::vector<HeadStep> head_;
  op::FindZpd find_zpd_{};
  Index level_ = 0;
  /// Set once a head or a chain reads what an earlier leg wrote, and finds the flags there too.
  std::optional<SampleType> handed_on_;
  /// Whether an earlier head has found it.
  bool keeps_zpd_ = false;
  /// 2 while the spectrum is complex.
  int parts_ = 1;
};

}  // namespace

Schedule::Schedule(Program source, const Target& target) : program(std::move(source)) {
  Scheduler(*this, target).run();
}

bool Schedule::has_head() const {
  return std::ranges::any_of(
      legs, [](const Leg& leg) { return std::holds_alternative<HeadLeg>(leg.work); });
}

}  // namespace centerburst
