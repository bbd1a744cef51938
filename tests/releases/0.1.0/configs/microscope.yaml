# An infrared microscope: 256 x 256 single-sided interferograms of 4096 samples.
#
#   build/restore simulate --workload microscope --output data/microscope.h5 --no-truth
#   build/restore --config configs/microscope.yaml

input:
  path: ../data/microscope.h5 # relative to this file
  dataset: /interferogram
  opd_axis: -1 # 0 for a stack of frames

instrument: # a sample at every fourth zero crossing of a helium-neon laser: 0 to 3950 cm-1
  laser_wavenumber: 15798.0
  sample_spacing: 4

stages:
  - dc_removal # subtracts each pixel's mean
  - apodization: {window: blackman_harris_3} # over the long wing
  - phase_correction: {method: mertz} # its ramp keeps the depths of lines
  - fft: {zero_fill: 2} # 8192 points hold twice the long wing
  # - crop: {min: 600, max: 3400} # keeps the band that has light, and shrinks the output

output:
  path: ../data/microscope_spectra.h5
# yaml-language-server: $schema=schema.json
