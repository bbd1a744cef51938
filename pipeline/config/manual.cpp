#include "pipeline/config/manual.hpp"

#include <fmt/format.h>

#include "pipeline/config/sections.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

std::string table_row(const std::string& prefix, const OptionSpec& option) {
  return fmt::format("| `{}{}` | {} | {} | {} |\n", prefix, option.name, option.help,
                     option.describe_values(), option.fallback);
}

/// Takes a Section or a StageType.
template <class Described>
std::string table(const Described& described) {
  std::string text = fmt::format(
      "\n### {}\n\n{}.\n\n| key | meaning | values | default |\n| --- | --- | --- | --- |\n",
      described.name, described.summary);
  for (const OptionSpec& option : described.options) {
    text += table_row("", option);
    if (option.type != OptionType::group && option.type != OptionType::source) continue;
    // Every source starts with the same two keys.
    for (const OptionSpec& member :
         std::span(option.members).subspan(option.takes_source() ? 2 : 0))
      text += table_row(fmt::format("{}.", option.name), member);
  }
  return text;
}

}  // namespace

std::string options_manual() {
  std::string text =
      "# Options\n\nThis page is the output of `restore options`. A source is `{path, dataset}`, "
      "in which\n"
      "`path` defaults to the input's and `dataset` to the file's only candidate. `{name}` in its "
      "path stands for\n"
      "the input's name, and `{stem}` for that without its extension. `{attribute: NAME}` is that "
      "attribute of the "
      "dataset, or else of its file's root;\n"
      "for a temperature it may have `unit: celsius`.\n\n## Sections\n";
  for (const Section& section :
       {input_section(), instrument_section(), output_section(), run_section()}) {
    text += table(section);
  }
  text += "\n## Stages\n";
  for (const StageType& stage : stage_types()) text += table(stage);
  return text;
}

std::string stages_overview() {
  std::string text = "Stages (`restore options` explains every key):\n";
  for (const StageType& stage : stage_types()) {
    std::vector<std::string_view> names;
    for (const OptionSpec& option : stage.options) names.push_back(option.name);
    text += fmt::format("  {:<24}{}\n", stage.name, fmt::join(names, ", "));
  }
  return text;
}

}  // namespace centerburst
