#include "tools/simulate/textured_scene.hpp"

namespace centerburst {

TexturedScene::TexturedScene(const Simulation& simulation)
    : Scene(gas_components(simulation)),
      simulation_(simulation),
      traces_(simulation.pixels),
      points_(simulation.pixels) {
  if (!simulation.scan) return;
  scan_ = scan_extent(simulation);
  traces_.front() = scan_->frames;
  points_.front() = scan_->lines;
}

Light TexturedScene::light(View /*view*/, const Place& place) const {
  const GroundPoint point = point_at(place);
  const auto times = [](const Share& share, float factor) {
    return Share{share.component, share.amount * factor};
  };
  const float absorbed = point.brightness * point.gas;
  return {times(continuum[0], point.brightness), times(gases[0], absorbed),
          times(gases[1], absorbed)};
}

GroundPoint TexturedScene::point_at(const Place& place) const {
  const Shape point = unravel(place.number, points_);
  if (!scan_) return render_texture(simulation_, Box::at(point), {0, 0}).front();
  // A line is what enters the detector after so many frames at the mean speed.
  const Index entrance = scan_->speed > 0 ? 0 : simulation_.samples - 1;
  const SceneOffset offset{0, static_cast<double>(point[0]) * scan_->speed};
  return render_texture(simulation_, Box::at({point[1], entrance}), offset).front();
}

std::vector<GroundPoint> TexturedScene::seen(const Box& box, Index sweep, Index first,
                                             Index length) const {
  if (scan_) return seen_scanning(box, first, length);
  return seen_staring(box, sweep * simulation_.samples + first, length);
}

std::vector<GroundPoint> TexturedScene::seen_scanning(const Box& box, Index first,
                                                      Index length) const {
  const Box pixels{{box.start[1], first}, {box.extent[1], length}};
  std::vector<GroundPoint> ground;
  ground.reserve(volume(box.extent) * length);
  for (Index frame = box.start[0]; frame < box.start[0] + box.extent[0]; ++frame) {
    const auto image = render_texture(simulation_, pixels, scene_offset(simulation_, frame));
    ground.insert(ground.end(), image.begin(), image.end());
  }
  return ground;
}

std::vector<GroundPoint> TexturedScene::seen_staring(const Box& box, Index first_frame,
                                                     Index length) const {
  std::vector<GroundPoint> ground(volume(box.extent) * length);
  for (Index i = 0; i < length; ++i) {
    const auto image = render_texture(simulation_, box, scene_offset(simulation_, first_frame + i));
    for (Index pixel = 0; pixel < std::ssize(image); ++pixel)
      ground[pixel * length + i] = image[pixel];
  }
  return ground;
}

}  // namespace centerburst
