#pragma once

#include <memory>
#include <string>

#include "centerburst/callback.hpp"
#include "core/array_info.hpp"
#include "core/options.hpp"
#include "pipeline/source.hpp"

namespace centerburst {

/// The arrays that a config's sources stand for, and the functions of its callbacks.
class SourceCatalog {
 public:
  virtual ~SourceCatalog() = default;

  [[nodiscard]] virtual std::shared_ptr<const Source> open(const Options& source) const = 0;
  /// Which array it is, for messages.
  [[nodiscard]] virtual std::string title(const Options& source) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Callback> callback(const Options& stage) const = 0;
  /// The coordinates of an array with one axis, in cm^-1. Empty if it has none.
  [[nodiscard]] virtual std::vector<double> wavenumbers(const Options& /*source*/) const {
    return {};
  }

  /// As in ArrayInfo.
  [[nodiscard]] virtual bool has_sweep_axis(const Options& /*source*/) const { return false; }

  [[nodiscard]] ArrayInfo describe(const Options& source) const {
    const Storage storage = open(source)->storage();
    return {.shape = storage.shape,
            .format = storage.format,
            .title = title(source),
            .saturation = storage.saturation,
            .has_sweep_axis = has_sweep_axis(source)};
  }

  /// All numbers of an array, two for each complex value.
  [[nodiscard]] std::vector<double> read_values(const Options& source) const {
    return read_as_doubles(*open(source), Box::whole(describe(source).shape));
  }
};

/// For a config that names none.
class NoSources final : public SourceCatalog {
 public:
  [[nodiscard]] std::shared_ptr<const Source> open(const Options& source) const override {
    source.reject("is not available here.");
  }
  [[nodiscard]] std::string title(const Options& source) const override { return source.name(); }
  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override {
    stage.reject("is not available here.");
  }
};

}  // namespace centerburst
