# A long-wave infrared camera: radiance from grey blackbodies that are seen before and after the scene,
# with sweeps that alternate and slip. docs/radiance.md explains the keys.
#
#   build/restore simulate --output data/field.h5 --scene thermal --line-depth 0.3 --pixels 16x20 \
#       --sweeps 8 --view-sweeps 4 --frame-first --slips 3 --emissivity 0.96 --instrument-drift 0.03 \
#       --gain-spread 0.2 --dead-pixels 0.01 --blinking-pixels 0.01 --noise 0.5
#   build/restore --config configs/field_camera_radiance.yaml

input:
  path: ../data/field.h5 # relative to this file
  dataset: /interferogram # sweep, frame, row, column
  sweep_axis: 0
  sweep_directions: 2 # forward and backward in turn; the views may have any number of sweeps
  opd_axis: 1
  time: {attribute: seconds} # of the dataset, or else of the file's root

instrument:
  laser_wavenumber: 15798.0
  sample_spacing: 4
  bad_pixels: {dataset: /bad_pixels} # `restore characterize` makes such a mask

stages:
  - dc_removal
  - apodization: {window: norton_beer_medium}
  - fft # stays complex: the instrument's own emission has another phase than the scene's
  - crop: {min: 800, max: 1250} # the detector's band
  - calibration: # also undoes slips, and removes the phase and each pixel's gain
      hot: # the two views around input.time are mixed
        - dataset: /hot
          kelvin: {attribute: kelvin} # or a number; add `unit: celsius` for such an attribute
          time: {attribute: seconds}
          emissivity: 0.96 # or a source, if it depends on the wavenumber
          surroundings_kelvin: 295 # of what the blackbody reflects
        - dataset: /hot_after
          kelvin: {attribute: kelvin}
          time: {attribute: seconds}
          emissivity: 0.96
          surroundings_kelvin: 295
      cold:
        - dataset: /cold
          kelvin: {attribute: kelvin}
          time: {attribute: seconds}
          emissivity: 0.96
          surroundings_kelvin: 295
        - dataset: /cold_after
          kelvin: {attribute: kelvin}
          time: {attribute: seconds}
          emissivity: 0.96
          surroundings_kelvin: 295
      result: radiance # in W/(m2 sr cm-1); or brightness_temperature
  - average_sweeps:
      reject_outliers: true # leaves out dead, dim and disturbed sweeps
      write_uncertainty: true # the standard error, with the views' noise in it
  - replace_flagged # dead and masked pixels get the mean of their neighbours, and flag 64

output:
  path: ../data/field_radiance.h5
# yaml-language-server: $schema=schema.json
