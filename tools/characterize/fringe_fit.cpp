#include "tools/characterize/fringe_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/random.hpp"

namespace centerburst::characterize {
namespace {

Detail finest_detail(const Field& frame, double frequency) {
  // Two surfaces must not bridge the distance from the fringes to 0, or to their alias.
  const auto room = static_cast<Index>(static_cast<double>(frame.cols()) *
                                       std::min(frequency, 1 - 2 * frequency));
  return {std::clamp<Index>(frame.rows() / 2, std::min<Index>(frame.rows(), 6), 28),
          std::clamp<Index>(room, 7, 84)};
}

Detail at_most(Detail detail, Index rows, Index columns) {
  return {std::min(detail.rows, rows), std::min(detail.columns, columns)};
}

/// Each value less the median of the five nearest in its row.
Field spikes_along_rows(const Field& field) {
  return Field::NullaryExpr(field.rows(), field.cols(), [&](Index row, Index column) {
    std::array<double, 5> near{};
    const Index first = std::clamp<Index>(column - 2, 0, field.cols() - 5);
    for (Index i = 0; i < 5; ++i) near[i] = field(row, first + i);
    std::ranges::sort(near);
    return field(row, column) - near[2];
  });
}

/// A column with less of the mean evidence counts as dead.
constexpr double least_column_evidence = 0.01;

}  // namespace

FringeFit::FringeFit(const Field& frame, Field rough_phase, double frequency)
    : is_finite_(frame.isFinite().cast<double>()),
      frame_(frame.isFinite().select(frame, 0)),
      finest_(finest_detail(frame, frequency)),
      phase_{at_most(finest_, 4, 4), std::move(rough_phase)},
      offsets_(ColumnValues::Zero(frame.cols())) {
  waves_.fill({{0, 0}, Field::Zero(frame.rows(), frame.cols())});
  waves_[0].detail = waves_[1].detail = at_most(finest_, 5, 5);
  // Medians give a start that hot pixels do not move.
  const BlockGrid blocks(frame_, 8, std::max<Index>(16, std::lround(2 / frequency)));
  const Field medians = blocks.spread(blocks.medians(frame_));
  const Field deviations = (frame_ - medians).abs();
  evaluate();
  weights_ = is_finite_ * (deviations <= 4 * field_quantile(deviations, 0.9)).cast<double>();
  improve(false);
  weigh(1);
  improve(false);

  // While the model is rough, so is the test for outliers. Harmonics come late, since aliased ones
  // could take the place of a part of the phase.
  for (const double tolerated_share : {1.0, 0.5, 0.2, 0.1, 0.1}) {
    weigh(tolerated_share);
    choose_phase();
    choose_waves(tolerated_share < 0.5 ? wave_count : 2);
    improve(true);
    weigh(tolerated_share);
    improve(true);
  }
}

void FringeFit::evaluate() {
  const Field angle = phase();
  const Field cosine = angle.cos();
  const Field sine = angle.sin();
  factors_ = {Field::Ones(angle.rows(), angle.cols()),
              cosine,
              2 * cosine.square() - 1,
              2 * sine * cosine,
              cosine * (4 * cosine.square() - 3),
              sine * (3 - 4 * sine.square())};
  slope_ = -amplitude() * sine +
           2 * (waves_[3].values * factors_[2] - waves_[2].values * factors_[3]) +
           3 * (waves_[5].values * factors_[4] - waves_[4].values * factors_[5]);
  residuals_ = frame_;
  for (std::size_t wave = 0; wave < wave_count; ++wave)
    residuals_ -= waves_[wave].values * factors_[wave];
  residuals_ *= is_finite_;
}

void FringeFit::weigh(double tolerated_share) {
  // The median residual is 0.67 standard deviations, and speckle has long tails.
  constexpr double tolerated_medians = 6;
  const BlockGrid blocks(frame_, 16, 16);
  const Field noise = (tolerated_medians * blocks.spread(blocks.medians(residuals_.abs())))
                          .max(std::numeric_limits<double>::min());
  const auto biweight = [&](const Field& misfit, double share) -> Field {
    return (1 - (misfit / (2 * noise.max(share * amplitude().abs()))).square()).max(0).square();
  };
  // A dead pixel or column must go before the model is fine enough to follow it.
  weights_ =
      is_finite_ *
      biweight(residuals_, tolerated_share).min(biweight(spikes_along_rows(residuals_), 0.15));
}

void FringeFit::choose_waves(std::size_t count) {
  for (std::size_t wave = 0; wave < count; ++wave) {
    const bool is_harmonic = wave > 1;
    Surface& surface = waves_[wave];
    const Field& factor = factors_[wave];
    const Field values = residuals_ + is_finite_ * surface.values * factor;
    // Clipping makes harmonics only where it is bright, so they get some detail.
    const Detail most = is_harmonic ? at_most(finest_, 5, 7) : at_most(finest_, 16, 28);
    SurfaceChoice choice = choose_surface(values, factor, weights_,
                                          {std::max<Index>(surface.detail.rows, 1), 1}, most);
    // Sampling can hide a harmonic, or make it look like the fringes. It then gains nothing.
    const bool is_seen = factor.square().mean() > 0.1 &&
                         choice.cost(3 * choice.price) < (weights_ * values.square()).sum();
    if (is_harmonic && !is_seen) choice.surface = {{0, 0}, 0 * factor};
    surface = std::move(choice.surface);
    residuals_ = values - is_finite_ * surface.values * factor;
  }
  evaluate();
}

void FringeFit::choose_phase() {
  const Field values = residuals_ + slope_ * phase();
  const Detail start = {std::max<Index>(phase_.detail.rows, 3), 1};
  const Detail most = {finest_.rows, 3 * finest_.columns / 2};
  SurfaceChoice smooth = choose_surface(values, slope_, weights_, start, most);
  offsets_.setZero();

  // A column's own offset can be told from its gain only if it sees the fringes at several phases.
  const double sameness =
      (factors_[2].colwise().mean().square() + factors_[3].colwise().mean().square()).mean();
  if (sameness < 0.25 && frame_.rows() >= 8) {
    const Field coarse =
        SurfaceFit({{at_most(finest_, smooth.surface.detail.rows, 6), &slope_}}, weights_)
            .solve(values)
            .front();
    SurfaceChoice rest =
        choose_surface(values - slope_.rowwise() * offsets_in(values - slope_ * coarse, weights_),
                       slope_, weights_, start, most);
    const Field misfit = values - slope_ * rest.surface.values;
    const double price = std::min(smooth.price, rest.price);
    if (rest.cost(price) + price * static_cast<double>(frame_.cols()) < smooth.cost(price) &&
        halves_agree_on_offsets(misfit)) {
      offsets_ = offsets_in(misfit, weights_);
      smooth = std::move(rest);
    }
  }
  phase_ = std::move(smooth.surface);
  evaluate();
}

bool FringeFit::halves_agree_on_offsets(const Field& misfit) const {
  constexpr double least_power_ratio = 8;
  Field upper = weights_;
  upper.bottomRows(upper.rows() / 2) = 0;
  const ColumnValues above = offsets_in(misfit, upper);
  const ColumnValues below = offsets_in(misfit, weights_ - upper);
  return (above + below).square().sum() > least_power_ratio * (above - below).square().sum();
}

FringeFit::ColumnValues FringeFit::offsets_in(const Field& misfit, const Field& weights) const {
  const ColumnValues evidence = (weights * slope_.square()).colwise().sum();
  const ColumnValues pulls = (weights * slope_ * misfit).colwise().sum();
  const double least = least_column_evidence * evidence.mean();
  return ColumnValues::NullaryExpr(evidence.size(), [&](Index column) {
    // A dead column follows its neighbours.
    const Index reach = evidence[column] > least ? 0 : 1;
    const Index first = std::max<Index>(column - reach, 0);
    const Index count = std::min(column + reach + 1, evidence.size()) - first;
    const double near = evidence.segment(first, count).sum();
    return near > least ? pulls.segment(first, count).sum() / near : 0;
  });
}

SurfaceFit FringeFit::linearized(bool with_phase) const {
  std::vector<SurfaceFit::Term> terms;
  if (with_phase) terms.push_back({phase_.detail, &slope_});
  for (std::size_t wave = 0; wave < wave_count; ++wave) {
    if (waves_[wave].detail.coefficients() > 0)
      terms.push_back({waves_[wave].detail, &factors_[wave]});
  }
  return {terms, weights_};
}

void FringeFit::improve(bool with_phase) {
  // A step of Gauss and Newton's method.
  const std::vector<Field> steps = linearized(with_phase).solve(residuals_);
  auto step = steps.begin();
  if (with_phase) phase_.values += (step++)->max(-1).min(1);
  for (Surface& wave : waves_) {
    if (wave.detail.coefficients() > 0) wave.values += *step++;
  }
  evaluate();
}

Field FringeFit::phase_uncertainty() const {
  // Residuals with random signs are noise like the frame's own, and blocks keep its grain.
  constexpr int draws = 16;
  const SurfaceFit fit = linearized(true);
  Field variance = (std::numbers::pi * fit.share_without_data()).square();
  for (const BlockGrid& blocks : BlockGrid::for_noise(frame_)) {
    Field squares = Field::Zero(frame_.rows(), frame_.cols());
    for (int draw = 0; draw < draws; ++draw) {
      Field signs(blocks.rows(), blocks.columns());
      for (Index i = 0; i < signs.size(); ++i) signs(i) = random_unit(draw, i) < 0.5 ? -1 : 1;
      squares += fit.solve(residuals_ * blocks.spread(signs)).front().square();
    }
    variance = variance.max(squares / draws);
  }
  if (!offsets_.isZero(0)) {
    const Field pulls = weights_ * slope_;
    const ColumnValues evidence = (pulls * slope_).colwise().sum();
    variance.rowwise() +=
        (evidence > least_column_evidence * evidence.mean())
            .select((pulls * residuals_).square().colwise().sum() / evidence.square(),
                    offsets_.square().mean());
  }
  return variance.sqrt();
}

}  // namespace centerburst::characterize
