#include "cli/side_output.hpp"

#include "pipeline/job/job.hpp"

namespace centerburst::cli {

SideOutput::SideOutput(const std::optional<std::string>& target,
                       std::vector<std::filesystem::path>& files_in_use)
    : to_standard_output_(target == "-" || target == "/dev/stdout") {
  if (!target || to_standard_output_) return;
  refuse_to_replace(*target, files_in_use);
  file_.emplace(*target);
  files_in_use.emplace_back(*target);
}

void SideOutput::write(const std::string& text) {
  if (to_standard_output_) fmt::print("{}", text);
  if (!file_) return;
  file_->file().write(0, text.data(), std::ssize(text));
  file_->commit();
}

}  // namespace centerburst::cli
