#pragma once

#include <memory>

#include "kernels/fourier.hpp"

namespace centerburst::cuda {

std::unique_ptr<Transformer> make_transformer(const Shape& shape);
std::unique_ptr<Correlator> make_correlator(const Correlation& sizes);

}  // namespace centerburst::cuda
