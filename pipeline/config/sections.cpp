#include "pipeline/config/sections.hpp"

#include "core/limits.hpp"
#include "stages/path_options.hpp"

namespace centerburst {
namespace {

Json write_positions(const void* typed, const OptionSpec& /*option*/, Recipe& recipe) {
  return write_typed_positions(member_of(typed, &Instrument::opd_positions_cm), recipe);
}

OptionSpec scan_option() {
  return {
      .name = "scan",
      .type = OptionType::group,
      .help = "for push-broom frames, whose columns are the OPD",
      .members = {{.name = "frame_axis",
                   .type = OptionType::integer,
                   .help = "the axis that counts the frames",
                   .fallback = "0",
                   .min = -limits::rank,
                   .max = limits::rank - 1,
                   .field = field<&Instrument::Scan::frame_axis>},
                  {.name = "columns_per_frame",
                   .type = OptionType::real,
                   .help = "how fast the scene moves towards the last column, and with that the "
                           "lines' spacing; auto follows the offsets, or else measures the path",
                   .fallback = OptionSpec::automatic,
                   .field = field<&Instrument::Scan::columns_per_frame>},
                  source_option(
                      "offsets",
                      "for each frame, the columns and the rows by which the scene has moved, and "
                      "the radians by which it has turned, as navigation data give them",
                      field<&Instrument::Scan::offsets>)},
      .field = field<&Instrument::scan>};
}

}  // namespace

const Section& input_section() {
  static const Section section{
      "input",
      "Where the interferograms are",
      {{.name = "path",
        .type = OptionType::path,
        .help = "the file to read, or a pattern such as night/*.h5 for many"},
       {.name = "frames",
        .type = OptionType::path,
        .help = "instead, a pattern such as run/*.tif, whose TIFF or .npy files, in natural order, "
                "are the frames of one cube along axis 0",
        .alternative = "path"},
       {.name = "sweeps",
        .type = OptionType::path,
        .help = "instead, a pattern such as soil.*, whose files, in natural order, are the sweeps "
                "of one measurement; opd_axis and sweep_axis count the axes of one file",
        .alternative = "path"},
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
        .max = limits::rank - 1,
        .field = field<&Axes::opd_axis>},
       {.name = "sweep_axis",
        .type = OptionType::integer,
        .help =
            "the axis of repeated sweeps, each of which is restored alone before they are averaged",
        .min = -limits::rank,
        .max = limits::rank - 1,
        .field = field<&Axes::sweep_axis>},
       {.name = "sweep_directions",
        .type = OptionType::integer,
        .help = "1, or 2 if the sweeps alternate. With it, sources may have any number of sweeps, "
                "which are averaged for each direction",
        .min = 1,
        .max = 2,
        .field = field<&Axes::sweep_directions>},
       attribute_option(
           {.name = "time",
            .type = OptionType::real,
            .help =
                "when the scene was measured, in the unit of the times of a calibration's views",
            .field = field<&Axes::time>}),
       {.name = "processing",
        .type = OptionType::choice,
        .help = "takes the axes, the step and the stages up to fft from each Agilent, OPUS or "
                "OMNIC file; the config's stages change them or add to them",
        .choices = {"recorded"}}}};
  return section;
}

const Section& instrument_section() {
  static const Section section{
      "instrument",
      "How the samples were taken. The OPD comes from opd_step_cm, from the laser and the spacing, "
      "or from opd_positions",
      {{.name = "opd_step_cm",
        .type = OptionType::positive_real,
        .help = "the step itself",
        .alternative = "laser_wavenumber",
        .field = field<&Instrument::opd_step_cm>},
       {.name = "laser_wavenumber",
        .type = OptionType::positive_real,
        .help = "the reference laser's wavenumber in cm-1",
        .field = field<&Instrument::laser_wavenumber>},
       {.name = "sample_spacing",
        .type = OptionType::positive_real,
        .help = "the laser's zero crossings from one sample to the next",
        .alternative = "opd_step_cm",
        .field = field<&Instrument::sample_spacing>},
       source_option(
           "laser_signal",
           "for samples at even times, the laser's fringes at the same instants, for each sweep",
           field<&Instrument::laser_signal>),
       opd_positions_option("each sample's OPD, in any order, for all sweeps or for each",
                            write_positions),
       {.name = "folding_order",
        .type = OptionType::integer,
        .help = "k, for light between k and k + 1 times 1 / (2 step)",
        .fallback = "0",
        .min = 0,
        .max = 1'000'000,
        .field = field<&Instrument::folding_order>},
       {.name = "band_centre",
        .type = OptionType::real,
        .help = "for complex samples, the wavenumber in cm-1 in the middle of the spectrum; "
                "without it, 0",
        .field = field<&Instrument::band_centre>},
       {.name = "saturation_level",
        .type = OptionType::positive_real,
        .help = "the |sample| from which a pixel is flagged as saturated; the ends of an integer "
                "type count too, but for 0",
        .fallback = OptionSpec::automatic,
        .field = field<&Instrument::saturation_level>},
       scan_option(),
       source_option("bad_pixels",
                     "a value for each pixel, or in a scan for each row; those that are not 0 get "
                     "the flag masked",
                     field<&Instrument::bad_pixels>),
       source_option("wavenumber",
                     "if the input holds spectra, their even axis in cm-1; opd_axis is then the "
                     "axis of the bins",
                     field<&Instrument::wavenumber>)}};
  return section;
}

const Section& output_section() {
  static const Section section{
      "output",
      "Where the spectra go",
      {{.name = "path",
        .type = OptionType::path,
        .help = "the file to write: ENVI if it ends in .hdr, CSV in .csv, JCAMP-DX in .jdx, a "
                "MAT-file for Quasar in .quasar.mat, and else HDF5; {name} "
                "stands for the input's name, and {stem} for that without its extension"},
       {.name = "compression",
        .type = OptionType::choice,
        .help = "of the spectra in an HDF5 file, without loss",
        .fallback = "none",
        .choices = {"none", "gzip"}}}};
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
       {.name = "on_warning",
        .type = OptionType::choice,
        .help = "with fail, a failed check ends the run with exit code 7, and nothing is written",
        .fallback = "continue",
        .choices = {"continue", "fail"}},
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
       {.name = "checkpoint_seconds",
        .type = OptionType::real,
        .help = "how often a long run makes its work durable, for --resume",
        .fallback = "10",
        .min = 0},
       {.name = "gpu",
        .type = OptionType::integer,
        .help = "which of the visible GPUs computes, counting round them from 0; auto is the "
                "first, or one for each rank on a node",
        .fallback = OptionSpec::automatic,
        .min = 0,
        .max = limits::threads},
       {.name = "gpu_fft",
        .type = OptionType::choice,
        .help = "auto takes the fused kernel for powers of two from 64 to 16384 if it has room, "
                "and else cuFFT",
        .fallback = "auto",
        .choices = {"auto", "cufft"}},
       {.name = "gpu_shared_kb",
        .type = OptionType::integer,
        .help = "chooses kernels as for a GPU with no more shared memory for a block, in units of "
                "1024 bytes",
        .fallback = OptionSpec::automatic,
        .min = 48,
        .max = mebibyte},
       {.name = "simd",
        .type = OptionType::choice,
        .help = "the CPU's instruction set; auto is the widest that it has",
        .fallback = "auto",
        .choices = {"auto", "avx512", "avx2", "baseline"}}}};
  return section;
}

}  // namespace centerburst
