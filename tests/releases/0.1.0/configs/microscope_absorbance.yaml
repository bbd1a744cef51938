# An infrared microscope: the absorbance of a mosaic of 2 x 2 tiles, against a background of one.
#
#   build/restore simulate --output data/mosaic.h5 --workload microscope --pixels 32x32 \
#       --background-pixels 16x16 --spikes 0.01 --noise 0.5
#   build/restore --config configs/microscope_absorbance.yaml

input:
  path: ../data/mosaic.h5 # relative to this file
  dataset: /interferogram

instrument: # a sample at every fourth zero crossing of a helium-neon laser: 0 to 3950 cm-1
  laser_wavenumber: 15798.0
  sample_spacing: 4

stages:
  - despike # one spike would ripple the whole spectrum; repaired pixels get flag 16
  - dc_removal
  - apodization: {window: norton_beer_medium} # its side lobes hardly bend absorbance
  - phase_correction: {method: mertz} # the scan is single-sided
  - fft: {zero_fill: 2}
  - crop: {min: 900, max: 3000} # a ratio is only noise where there is no light
  - ratio: # the background passes the stages above, and serves every tile
      background: {dataset: /background} # add a path if it has its own file
      result: absorbance

output:
  path: ../data/mosaic_absorbance.h5
# yaml-language-server: $schema=schema.json
