# A home-built spectrometer whose mirror is not servoed. An oscilloscope records the detector on one
# channel and a HeNe laser's fringes on another, 500,000 samples of each for every sweep.
#
#   python3 examples/oscilloscope_traces.py data/time_sampled.h5
#   build/restore --config configs/time_sampled.yaml

input:
  path: ../data/time_sampled.h5 # relative to this file
  dataset: /detector
  sweep_axis: 0

instrument:
  laser_wavenumber: 15798.0
  laser_signal: {dataset: /laser} # or {path: laser.npy}; it has the shape of /detector
  sample_spacing: 2 # one sample a fringe, so the spectrum ends at 7899 cm-1

stages:
  - resample_opd # implied here if it is left out
  - dc_removal
  - apodization: {window: norton_beer_medium, half_width: 16000} # 1 cm-1 in every sweep
  - phase_correction: {method: mertz} # each sweep finds its own ZPD
  - fft: {zero_fill: 2}
  - crop: {min: 2000, max: 3400}
  - ratio: # other sweeps took other paths
      background: {dataset: /background, laser_signal: {dataset: /background_laser}}
      result: transmittance

output:
  path: ../data/time_sampled_transmittance.h5
# yaml-language-server: $schema=schema.json
