# An airborne push-broom imager's raw frames. The platform flies 3% faster than planned, and shakes.
#
#   build/restore simulate --output data/pushbroom_frames.h5 --pixels 200x64 --samples 256 \
#       --zpd 32 --scan 0.8 --speed-error 0.03 --shake 0.1 --texture 0.05 --dark 400 --gain-spread 0.1
#   build/restore --config configs/pushbroom_frames.yaml

input:
  path: ../data/pushbroom_frames.h5 # relative to this file
  dataset: /interferogram # frames x rows x columns
  opd_axis: -1 # the OPD runs along the columns

instrument:
  laser_wavenumber: 15798.0
  sample_spacing: 4
  scan:
    frame_axis: 0
    columns_per_frame: auto # measures the path from the frames; a number means an even speed
    # offsets: {dataset: /truth/offsets} # or takes the path from navigation data

stages:
  - dark: {frame: {dataset: /dark}} # these two act on the detector's frames
  - flat_field: {gain: {dataset: /gain}}
  - assemble # implied here; from now on a pixel is a point on the ground
  - dc_removal
  - apodization: {window: blackman_harris_3}
  - phase_correction: {method: mertz}
  - fft: {zero_fill: 2}

output:
  path: ../data/pushbroom_frames_spectra.h5 # lines x rows x wavenumber, and /offsets
# yaml-language-server: $schema=schema.json
