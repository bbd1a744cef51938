% The MEX gateway against direct sums. tests/program/test_installed.py runs this in Octave.
1;

function expect_error(words, action)
    try
        action();
    catch failure
        assert(strncmp(failure.identifier, 'centerburst:', 12), failure.identifier);
        assert(~isempty(strfind(failure.message, words)), failure.message);
        return;
    end
    error('no error with %s', words);
end

warning('off', 'centerburst:warning');
rand('seed', 1);
config = '{instrument: {opd_step_cm: 0.5}, stages: [zpd: {index: 3}, fft]}';
cube = round(1000 * rand(16, 3, 5));
kernel = @(bins) exp(-2i * pi * bins' * ((0:15) - 3) / 16);
expected = reshape(kernel(0:8) * cube(:, :), 9, 3, 5);
for type = {'uint16', 'int32', 'single', 'double'}
    [spectra, wavenumber, zpd, flags, noise] = centerburst.restore(cast(cube, type{1}), config);
    assert(spectra, single(expected), 0.01);
end
assert(wavenumber, (0:8)' / 8);
assert(zpd, 3 * ones(3, 5, 'int32'));
assert(flags, zeros(3, 5, 'uint32'));
assert(isempty(noise));
assert(centerburst.restore(permute(cube, [2 3 1]), config, 'Dim', 3), spectra);
assert(centerburst.restore(cube(:, 1, 1)', config, 'Backend', 'reference'), spectra(:, 1, 1), 0.01);

twisted = cube + 1i * flipud(cube);
[spectra, wavenumber] = centerburst.restore(twisted, config);
assert(spectra, single(reshape(kernel(8 * wavenumber') * twisted(:, :), 16, 3, 5)), 0.01);

stages = 'stages=[phase_correction, fft, ratio: {background: empty, result: transmittance}]';
quotient = centerburst.restore(cube(:, 1) .* [1 2 3], config, 'Set', {stages}, 'Sources', struct('empty', cube(:, 1)));
assert(quotient, single(repmat([1 2 3], 9, 1)), 1e-4);
averaged = centerburst.restore(cube, config, 'SweepDim', 2, 'Set', 'stages=[phase_correction, fft]');
assert(size(averaged), [9 5]);

[~, ~, ~, ~, ~, ~, info] = centerburst.restore(cube, config, 'Validate', 'all');
assert(info.validation.pixels, 15);
assert(info.validation.largest_error < 2e-5);
% The samples are noise on a pedestal.
assert({info.checks(strcmp({info.checks.status}, 'failed')).name}, {'dc_level'});
assert(numel(info.warnings), 2);
assert(~isempty(strfind(info.warnings{1}, 'half-width of 12')));
[~, ~, ~, ~, ~, ~, info] = centerburst.restore(cube, config);
assert(info.validation.pixels, 0);
expect_error('validation failed', @() centerburst.restore(cube, config, 'Validate', 'sample', 'Set', 'run.tolerance=1e-10'));
warning('error', 'centerburst:warning');
expect_error('half-width of 12', @() centerburst.restore(cube, config));
warning('off', 'centerburst:warning');

pulse = [1; 2i; -1];
[y, lags] = centerburst.matched_filter(cube(:, :, 1), pulse);
assert(y, single(conv2(cube(:, :, 1), conj(flipud(pulse))) / 6), 1e-3);
assert(lags, (-2:15)');
assert(centerburst.matched_filter([0 0 3 6], [1 2], 'Circular', true), single([0; 1.2; 3; 1.2]), 1e-6);

expect_error('fft', @() centerburst.restore(cube, '{stages: [ftt]}'));
expect_error('numeric', @() centerburst.restore({1}, config));
expect_error('numeric', @() centerburst.restore(sparse(cube(:, :, 1)), config));
expect_error('length 0', @() centerburst.restore([], config));
expect_error('one axis', @() centerburst.matched_filter(cube, ones(2)));
expect_error('hann', @() centerburst.matched_filter(cube, pulse, 'Window', 'han'));
disp('passed');
