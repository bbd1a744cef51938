#include "tools/view/granted_cube.hpp"

namespace centerburst::view {

GrantedCube::GrantedCube(std::shared_ptr<const CubeReader> file)
    : file_(std::move(file)),
      info_(file_->info()),
      attributes_(file_->attributes()),
      measurement_(file_->measurement()) {
  for (Index axis = 0; axis < std::ssize(info_.shape); ++axis)
    axes_.push_back(file_->describe_axis(axis));
}

void GrantedCube::hold(Memory memory) {
  copy_ = std::make_unique<HeldCopy>(file_, memory);
  info_.block = Shape(info_.shape.size(), 1);
  info_.blocks_are_packed = false;
}

}  // namespace centerburst::view
