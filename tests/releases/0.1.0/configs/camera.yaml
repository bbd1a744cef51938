# A field camera: 512 x 640 double-sided interferograms of 2000 samples.
#
#   build/restore simulate --workload camera --output data/camera.h5 --no-truth
#   build/restore --config configs/camera.yaml

input:
  path: ../data/camera.h5 # relative to this file
  dataset: /interferogram
  opd_axis: -1 # 0 for a stack of frames

instrument: # a sample at every fourth zero crossing of a helium-neon laser: 0 to 3950 cm-1
  laser_wavenumber: 15798.0
  sample_spacing: 4

stages:
  - dc_removal # subtracts each pixel's mean
  - apodization: {window: blackman_harris_3} # low side lobes beside strong lines
  - phase_correction: {method: mertz} # unlike a magnitude, leaves noise centred on 0
  - fft: {zero_fill: 1} # 2048 points
  # - crop: {min: 600, max: 3400} # keeps the band that has light, and shrinks the output

output:
  path: ../data/camera_spectra.h5
# yaml-language-server: $schema=schema.json
