function centerburst_build(folder)
%CENTERBURST_BUILD Compiles the MEX gateway against the installed library.
%   centerburst_build writes it beside this file, and centerburst_build(FOLDER) into that folder.
%   This file's folder, and that one, must then be on the path.
here = fileparts(mfilename('fullpath'));
if nargin == 0
    folder = here;
end
prefix = fileparts(fileparts(fileparts(here)));
found = [dir(fullfile(prefix, 'lib*', 'libcenterburst.so'));
         dir(fullfile(prefix, 'lib', '*', 'libcenterburst.so'))];
if isempty(found)
    error('centerburst:build', 'There is no libcenterburst.so under %s. Run the installed copy of this file.', prefix);
end
library = found(1).folder;
common = {'-R2018a', fullfile(here, 'centerburst_mex.c'), ['-I' fullfile(prefix, 'include')], ...
          ['-L' library], '-lcenterburst'};
if exist('OCTAVE_VERSION', 'builtin')
    mex(common{:}, ['-Wl,-rpath,' library], '-o', fullfile(folder, 'centerburst_mex'));
else
    mex(common{:}, ['LDFLAGS=$LDFLAGS -Wl,-rpath,' library], '-outdir', folder);
end
end
