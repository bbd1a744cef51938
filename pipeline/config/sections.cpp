#include "pipeline/config/sections.hpp"

#include "core/limits.hpp"

namespace centerburst {

const Section& input_section() {
  static const Section section{
      "input",
      "Where the interferograms are",
      {{.name = "path", .type = OptionType::path, .help = "the HDF5 file to read"},
       {.name = "dataset",
        .type = OptionType::text,
        .help = "the dataset in it; may be left out if it is the only numeric array beside "
                "dimension scales"},
       {.name = "opd_axis",
        .type = OptionType::integer,
        .help = "the axis of optical path difference, in the order that h5ls shows; negative "
                "counts from the end",
        .fallback = "-1",
        .min = -limits::rank,
        .max = limits::rank - 1}}};
  return section;
}

const Section& instrument_section() {
  static const Section section{
      "instrument",
      "The OPD between two samples: either opd_step_cm, or the laser and the spacing",
      {{.name = "opd_step_cm",
        .type = OptionType::positive_real,
        .help = "the step itself",
        .alternative = "laser_wavenumber"},
       {.name = "laser_wavenumber",
        .type = OptionType::positive_real,
        .help = "the reference laser's wavenumber in cm-1"},
       {.name = "sample_spacing",
        .type = OptionType::positive_real,
        .help = "the laser's zero crossings from one sample to the next",
        .alternative = "opd_step_cm"}}};
  return section;
}

const Section& output_section() {
  static const Section section{
      "output",
      "Where the spectra go",
      {{.name = "path",
        .type = OptionType::path,
        .help =
            "the HDF5 file to write; {stem} stands for the input's name without its extension"}}};
  return section;
}

const Section& run_section() {
  static const Section section{
      "run",
      "How the work is done",
      {{.name = "backend",
        .type = OptionType::choice,
        .help = "what computes; auto takes the one expected to finish first",
        .fallback = "auto",
        .choices = {"auto", "cuda", "cpu", "reference"}},
       {.name = "memory_mb",
        .type = OptionType::positive_real,
        .help = "host memory for data, in units of 2^20 bytes",
        .fallback = "2048"},
       {.name = "validate",
        .type = OptionType::choice,
        .help = "which pixels are compared with the reference; a sample is up to 256",
        .fallback = "sample",
        .choices = {"sample", "all", "none"}},
       {.name = "tolerance",
        .type = OptionType::positive_real,
        .help = "the largest error that validation accepts, relative to the whole transform",
        .fallback = "1e-4"},
       {.name = "fft_passes",
        .type = OptionType::integer,
        .help = "how often each transform runs, for throughput studies; the result is the same",
        .fallback = "1",
        .min = 1,
        .max = limits::passes},
       {.name = "threads",
        .type = OptionType::integer,
        .help = "tiles in flight at once; auto is one for each core, and a few for the GPU",
        .fallback = OptionSpec::automatic,
        .min = 1,
        .max = limits::threads},
       {.name = "tile_pixels",
        .type = OptionType::integer,
        .help = "the most pixels in a tile",
        .fallback = OptionSpec::automatic,
        .min = 1},
       {.name = "gpu_fft",
        .type = OptionType::choice,
        .help = "auto takes the fused kernel for powers of two from 128 to 8192, and else cuFFT",
        .fallback = "auto",
        .choices = {"auto", "cufft"}},
       {.name = "simd",
        .type = OptionType::choice,
        .help = "the CPU's instruction set; auto is the widest that it has",
        .fallback = "auto",
        .choices = {"auto", "avx512", "avx2", "baseline"}}}};
  return section;
}

}  // namespace centerburst
