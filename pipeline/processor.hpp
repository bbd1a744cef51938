#pragma once

#include <memory>
#include <string>

#include "centerburst/execution.hpp"
#include "kernels/backend.hpp"
#include "pipeline/chain.hpp"

namespace centerburst {

std::string_view to_string(BackendKind kind);

/// The reverse of that. Refuses one that cannot run here.
BackendKind named_backend(std::string_view name);

/// The backend that `run.backend` names, or for `auto` all that are present, the fastest first.
std::vector<BackendKind> present_backends(const Options& run);

/// `run.threads`, or the cores that the process may use.
Index cpu_threads(const Options& run);

/// How many of those threads can work on this many pixels at the same moment.
Index busy_cores(const Options& run, Index pixels);

/// How many workers keep a processor busy, and with how many pixels in a tile.
struct TileTarget {
  Index workers;
  Index tile_pixels;
};

/// What computes: a kind of backend, with the settings of the section `run` and, for `cuda`, the
/// GPU that `run.gpu` names.
class Processor {
 public:
  Processor(BackendKind kind, Options run);

  [[nodiscard]] BackendKind kind() const { return kind_; }
  [[nodiscard]] const Options& run() const { return run_; }
  [[nodiscard]] int gpu() const { return gpu_; }

  /// What a result's bits depend on beside the config: the backend, with its instruction set or
  /// GPU.
  [[nodiscard]] std::string description() const;

  /// Every thread calls this before it uses a backend.
  void make_current() const;

  /// `chain` must outlive the backend.
  [[nodiscard]] std::unique_ptr<Backend> make_backend(const Chain& chain) const;
  [[nodiscard]] Footprint footprint(const Chain& chain) const;
  /// For tiles that are read from a file.
  [[nodiscard]] TileTarget tile_target(const Chain& chain) const;

 private:
  BackendKind kind_;
  Options run_;
  int gpu_;
};

}  // namespace centerburst
