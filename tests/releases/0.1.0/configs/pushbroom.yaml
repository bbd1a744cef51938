# A push-broom imager: 1024 x 1024 short, single-sided interferograms of 256 samples.
#
#   build/restore simulate --workload pushbroom --output data/pushbroom.h5 --no-truth
#   build/restore --config configs/pushbroom.yaml

input:
  path: ../data/pushbroom.h5 # relative to this file
  dataset: /interferogram
  opd_axis: -1 # 0 for a stack of frames

instrument: # a sample at every fourth zero crossing of a helium-neon laser: 0 to 3950 cm-1
  laser_wavenumber: 15798.0
  sample_spacing: 4

stages:
  - dc_removal # subtracts each pixel's mean
  - apodization: {window: blackman_harris_3} # over the long wing
  - phase_correction: {method: mertz} # the phase comes from the 32-sample short wing
  - fft: {zero_fill: 2} # 512 points hold twice the long wing
  # - crop: {min: 600, max: 3400} # keeps the band that has light, and shrinks the output

output:
  path: ../data/pushbroom_spectra.h5
# yaml-language-server: $schema=schema.json
