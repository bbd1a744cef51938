# A laboratory spectrometer: one detector, 32 sweeps, and the transmittance with its noise.
#
#   build/restore simulate --output data/laboratory.h5 --pixels 1 --samples 8192 --zpd 1024 \
#       --sweeps 32 --background --nonlinearity 0.05 --noise 0.5
#   build/restore --config configs/laboratory.yaml

input:
  path: ../data/laboratory.h5 # relative to this file
  dataset: /interferogram
  sweep_axis: 0 # forward and backward in turn; each finds its own ZPD and phase

instrument:
  laser_wavenumber: 15798.0
  sample_spacing: 4

stages:
  - nonlinearity: {coefficients: [1, 2.5e-6]} # needs the DC level, so it comes first
  - dc_removal
  - apodization: {window: happ_genzel}
  - phase_correction: {method: mertz}
  - fft: {zero_fill: 2}
  - crop: {min: 900, max: 3000}
  - ratio: # the background has one sweep in each direction
      background: {dataset: /background}
      result: transmittance
  - average_sweeps: {write_noise: true} # /noise: the standard error, without the background's

output:
  path: ../data/laboratory_transmittance.h5
# yaml-language-server: $schema=schema.json
