# A long-wave infrared camera: radiance from a hot and a cold blackbody, in both sweep directions.
#
#   build/restore simulate --output data/field.h5 --scene thermal --line-depth 0.3 --pixels 16x20 \
#       --sweeps 2 --frame-first --gain-spread 0.2 --dead-pixels 0.01 --noise 0.5
#   build/restore --config configs/field_camera_radiance.yaml

input:
  path: ../data/field.h5 # relative to this file
  dataset: /interferogram # sweep, frame, row, column
  sweep_axis: 0
  opd_axis: 1

instrument:
  laser_wavenumber: 15798.0
  sample_spacing: 4

stages:
  - dc_removal
  - apodization: {window: norton_beer_medium}
  - fft # stays complex: the instrument's own emission has another phase than the scene's
  - crop: {min: 800, max: 1250} # the detector's band
  - calibration: # also removes the phase and each pixel's gain, for each direction alone
      hot: {dataset: /hot, kelvin: 330}
      cold: {dataset: /cold, kelvin: 280}
      result: radiance # in W/(m2 sr cm-1); or brightness_temperature
  - average_sweeps
  - replace_flagged # dead pixels get the mean of their neighbours, and flag 64

output:
  path: ../data/field_radiance.h5
# yaml-language-server: $schema=schema.json
