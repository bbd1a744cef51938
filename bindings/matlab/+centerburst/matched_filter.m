function [y, lags] = matched_filter(signals, reference, varargin)
%MATCHED_FILTER Correlates signals with a reference waveform.
%   [Y, LAGS] = centerburst.matched_filter(SIGNALS, REFERENCE) works along the first dimension, and
%   takes a row as a column. A copy of REFERENCE that is delayed by d samples gives its amplitude
%   where LAGS is d. It computes in single precision, and other classes are converted first.
%
%   Options, as names and values:
%     'Circular'  true lets the lags wrap round the signals' ends
%     'Window'    over the reference, such as 'hann'
%     'Backend'   'cpu', 'cuda' or 'reference'
parser = inputParser;
parser.FunctionName = 'centerburst.matched_filter';
parser.addParameter('Circular', false, @isscalar);
parser.addParameter('Window', 'boxcar');
parser.addParameter('Backend', 'cpu');
parser.parse(varargin{:});
options = parser.Results;

if isrow(signals)
    signals = signals(:);
end
if isnumeric(signals)
    signals = single(signals);
end
backend = validatestring(options.Backend, {'cpu', 'cuda', 'reference'});
[y, first] = centerburst_mex('matched_filter', backend, signals, reference, ...
                             logical(options.Circular), char(options.Window));
lags = first + (0:size(y, 1) - 1)';
end
