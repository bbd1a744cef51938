% Restores a small cube, and finds the delay of an echo. Run centerburst_build once before.

t = (0:1023)' - 200;
cube = repmat(uint16(9000 + 5000 * exp(-t .^ 2 / 64) .* cos(pi * t / 2)), 1, 8, 6);
config = '{instrument: {opd_step_cm: 1.25e-4}, stages: [dc_removal, apodization, phase_correction, fft]}';
[spectra, wavenumber, zpd] = centerburst.restore(cube, config);
[~, peak] = max(spectra(:, 1, 1));
fprintf('a band at %.0f cm-1, with its ZPD at %d\n', wavenumber(peak), zpd(1, 1));

pulse = exp(1i * pi * (-256:255)' .^ 2 / 2048);
[y, lags] = centerburst.matched_filter([zeros(300, 1); 0.5 * pulse; zeros(100, 1)], pulse);
[height, peak] = max(abs(y));
fprintf('an echo of %.2f after %d samples\n', height, lags(peak));
