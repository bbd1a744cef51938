#pragma once

// The correlation engine on each backend.

#include <memory>

#include "kernels/fourier.hpp"

namespace centerburst {

std::unique_ptr<Transformer> make_transformer(BackendKind kind, const Shape& shape);
std::unique_ptr<Correlator> make_correlator(BackendKind kind, const Correlation& sizes);

}  // namespace centerburst
