function centerburst_build(folder)
%CENTERBURST_BUILD Compiles the MEX gateway against the installed library.
%   centerburst_build writes it beside this file, and centerburst_build(FOLDER) into that folder.
%   This file's folder, and that one, must then be on the path.
here = fileparts(mfilename('fullpath'));
if nargin == 0
    folder = here;
end
prefix = fileparts(fileparts(fileparts(here)));
name = 'centerburst_standalone';
found = find_library(prefix, name);
if isempty(found)
    name = 'centerburst';
    found = find_library(prefix, name);
end
if isempty(found)
    error('centerburst:build', 'There is no libcenterburst.so under %s. Run the installed copy of this file.', prefix);
end
if strcmp(name, 'centerburst') && ~exist('OCTAVE_VERSION', 'builtin')
    warning('centerburst:runtime', ['There is no libcenterburst_standalone.so under %s; CMake said why. ' ...
            'The gateway will need the system''s libstdc++, which may be newer than MATLAB''s.'], prefix);
end
library = found(1).folder;
common = {'-R2018a', fullfile(here, 'centerburst_mex.c'), ['-I' fullfile(prefix, 'include')], ...
          ['-L' library], ['-l' name]};
if exist('OCTAVE_VERSION', 'builtin')
    mex(common{:}, ['-Wl,-rpath,' library], '-o', fullfile(folder, 'centerburst_mex'));
else
    mex(common{:}, ['LDFLAGS=$LDFLAGS -Wl,-rpath,' library], '-outdir', folder);
end
end

function found = find_library(prefix, name)
file = ['lib' name '.so'];
found = [dir(fullfile(prefix, 'lib*', file)); dir(fullfile(prefix, 'lib', '*', file))];
end
