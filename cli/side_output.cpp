#include "cli/side_output.hpp"

#include <fstream>

#include "datasets/file_sink.hpp"

namespace centerburst::cli {
namespace {

namespace fs = std::filesystem;

bool is_absent_empty_or_opens_with(const fs::path& path, std::string_view opening) {
  std::ifstream file(path);
  std::string start(opening.size(), ' ');
  return file.read(start.data(), std::ssize(start)).gcount() == 0 || start == opening;
}

}  // namespace

SideOutput::SideOutput(const std::optional<std::string>& target, std::string_view opening,
                       bool force, std::vector<fs::path>& files_in_use)
    : to_standard_output_(target == "-" || target == "/dev/stdout") {
  if (!target || to_standard_output_) return;
  if (std::error_code absent; fs::is_other(*target, absent)) {
    stream_ = *target;
    return;
  }
  refuse_to_replace(*target, files_in_use);
  if (!force && !is_absent_empty_or_opens_with(*target, opening)) {
    fail(
        ErrorKind::output,
        "{} exists and is another kind of file. Choose another name, or add --force to replace it.",
        *target);
  }
  file_.emplace(*target);
  files_in_use.emplace_back(*target);
}

void SideOutput::prepare(std::string text) {
  text_ = std::move(text);
  if (!file_) return;
  file_->file().write(0, text_.data(), std::ssize(text_));
  file_->file().sync();
}

void SideOutput::publish() {
  if (to_standard_output_) fmt::print("{}", text_);
  if (stream_ && !(std::ofstream(*stream_) << text_ << std::flush)) {
    fail(ErrorKind::output, "cannot write to {}. Check the path.", stream_->string());
  }
  if (file_) file_->commit();
}

void flush_standard_output() {
  if (std::fflush(stdout) != 0) fail(ErrorKind::output, "cannot write to standard output.");
}

void SideOutput::write(std::string text) {
  prepare(std::move(text));
  publish();
}

}  // namespace centerburst::cli
