function varargout = restore(samples, config, varargin)
%RESTORE Turns interferograms into spectra.
%   [SPECTRA, AXIS, ZPD, FLAGS, NOISE, PHASE] = centerburst.restore(SAMPLES, CONFIG) runs the YAML
%   text CONFIG on a real or complex array of any numeric class. The first dimension of SPECTRA runs
%   along AXIS, the wavenumber in cm-1, and the input's other dimensions follow. ZPD counts from 0,
%   as indices in a config do. An output that the config does not make is [].
%
%   [SPECTRA, AXIS, ZPD, FLAGS, NOISE, PHASE, INFO] = centerburst.restore(...) also gives
%   INFO.warnings, INFO.validation and INFO.checks, as in the summary of the program restore, and
%   INFO.uncertainty and INFO.slips, as in its output. Without INFO, the warnings are issued
%   with the identifier centerburst:warning.
%
%   Options, as names and values:
%     'Dim'       the dimension of the OPD. The default is 1, unless CONFIG has input.opd_axis
%     'SweepDim'  that of the sweeps
%     'Sources'   a structure of the arrays that CONFIG names, such as struct('empty', background)
%                 for  ratio: {background: empty}
%     'Set'       a cell array of overrides, such as {'stages.fft.zero_fill=2'}
%     'Backend'   'cpu', 'cuda' or 'reference'
%     'Validate'  'none', 'sample' or 'all': which pixels are compared with the float64 reference
parser = inputParser;
parser.FunctionName = 'centerburst.restore';
isDimension = @(d) isnumeric(d) && isscalar(d) && any(d == 1:8);
parser.addParameter('Dim', [], isDimension);
parser.addParameter('SweepDim', [], isDimension);
parser.addParameter('Sources', struct());
parser.addParameter('Set', {});
parser.addParameter('Backend', 'cpu');
parser.addParameter('Validate', 'none');
parser.parse(varargin{:});
options = parser.Results;

% The library sees the dimensions reversed, so dimension d is its axis -d.
overrides = options.Set;
if ~iscell(overrides)
    overrides = cellstr(overrides);
end
if ~isempty(options.Dim)
    overrides{end + 1} = sprintf('input.opd_axis=%d', -options.Dim);
elseif isrow(samples)
    samples = samples(:);
end
if ~isempty(options.SweepDim)
    overrides{end + 1} = sprintf('input.sweep_axis=%d', -options.SweepDim);
end
backend = validatestring(options.Backend, {'cpu', 'cuda', 'reference'});
validate = validatestring(options.Validate, {'none', 'sample', 'all'});
[info, varargout{1:min(max(nargout, 1), 6)}] = ...
    centerburst_mex('restore', backend, samples, char(config), overrides, options.Sources, validate);
if nargout > 6
    varargout{7} = info;
else
    for i = 1:numel(info.warnings)
        warning('centerburst:warning', '%s', info.warnings{i});
    end
end
end
