#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/program.hpp"

namespace centerburst::benchmark {

/// The usual chain on uint16 with FFTW, as fast as we could make it: the CPU backend's own kernels
/// and tables before one packed complex transform with a measured plan, and vectors after it.
/// A call of FFTW transforms `batch` pixels. It sets no flags.
std::unique_ptr<Executor> make_fftw_chain(const Program& program, int batch);

}  // namespace centerburst::benchmark
