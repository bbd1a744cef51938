#pragma once

// A recipe as the page holds it: the sections `input`, `instrument` and `stages` of a config, with
// the number of a granted array as each source's `path`, and null for a stage that is implied.

#include "tools/view/granted_files.hpp"

namespace centerburst::view {

/// What the page makes its controls of: the options, the stages, the arrays, and `start` as a
/// recipe.
Json describe_form(const Config& start, const GrantedFiles& files);

/// The config that `start` becomes with that recipe. Its messages name the place as "input",
/// "instrument" or "stage 3".
Config config_of_recipe(ConfigNode recipe, const Config& start, const GrantedFiles& files);

}  // namespace centerburst::view
