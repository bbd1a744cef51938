#include "bindings/python/arrays.hpp"
#include "centerburst/fourier.hpp"

namespace centerburst::python {

void bind_matched_filter(nb::module_& module) {
  nb::class_<MatchedFilter>(module, "MatchedFilter")
      .def("__init__",
           [](MatchedFilter* filter, const Readable& reference, std::int64_t samples, bool circular,
              const std::string& window, BackendKind backend, int threads) {
             const ConstArray waveform = view(reference);
             const nb::gil_scoped_release unlocked;
             new (filter) MatchedFilter(waveform, samples, {circular, window}, {backend, threads});
           })
      .def("first_lag", &MatchedFilter::first_lag)
      .def("lags", &MatchedFilter::lags)
      .def("run", [](MatchedFilter& filter, const Readable& signals, const Writable& output,
                     std::uintptr_t stream) {
        const ConstArray from = view(signals);
        const Array to = view(output);
        const nb::gil_scoped_release unlocked;
        filter.run(from, to, to_stream(stream));
      });
}

}  // namespace centerburst::python
