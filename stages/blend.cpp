#include "stages/blend.hpp"

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class Blend final : public PixelStage {
 public:
  Blend(TableSlot table, double share) : table_(table), share_(share) {}

  void apply(ReferencePixel& pixel) const override {
    const Values other = (1 - share_) * pixel.table(table_);
    pixel.x = share_ * pixel.x + other;
    pixel.sensitivity = share_ * pixel.sensitivity + other.matrix().norm();
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::Blend{{table_}, static_cast<float>(share_)});
  }

  /// The chain counts a few spectra.
  [[nodiscard]] Index reference_bytes() const override { return 0; }

 private:
  TableSlot table_;
  double share_;
};

}  // namespace

std::unique_ptr<Stage> make_blend(TableSlot table, double share) {
  return std::make_unique<Blend>(table, share);
}

}  // namespace centerburst
