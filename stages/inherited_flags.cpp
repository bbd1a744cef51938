#include "stages/inherited_flags.hpp"

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class FlagInheritance final : public PixelStage {
 public:
  explicit FlagInheritance(TableSlot table) : table_(table) {}

  void apply(ReferencePixel& pixel) const override {
    pixel.flags |= static_cast<std::uint32_t>(pixel.table(table_)(0, 0));
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(op::InheritFlags{{table_}}); }

  [[nodiscard]] Index reference_bytes() const override { return 0; }

 private:
  TableSlot table_;
};

}  // namespace

std::uint32_t flags_to_pass_on(std::uint32_t own) {
  return (own & flag::unusable) != 0 ? flag::undefined : own & ~flag::masked;
}

std::unique_ptr<Stage> make_flag_inheritance(TableSlot table) {
  return std::make_unique<FlagInheritance>(table);
}

}  // namespace centerburst
