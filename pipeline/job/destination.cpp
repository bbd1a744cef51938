#include "pipeline/job/destination.hpp"

#include "pipeline/job/output_contents.hpp"

namespace centerburst {

namespace fs = std::filesystem;

fs::path output_path(const Config& config) {
  constexpr std::string_view placeholder = "{stem}";
  const std::string stem = fs::path(config.input.get<std::string>("path")).stem();
  auto path = config.output.get<std::string>("path");
  for (std::size_t at = path.find(placeholder); at != std::string::npos;
       at = path.find(placeholder, at)) {
    path.replace(at, placeholder.size(), stem);
    at += stem.size();
  }
  return path;
}

void refuse_to_replace(const fs::path& target, const std::vector<fs::path>& files) {
  const fs::path partial = PartialFile::path_for(target);
  const fs::path real = fs::path(partial).replace_extension();
  for (const fs::path& file : files) {
    std::error_code absent;
    if (fs::equivalent(real, file, absent) || fs::equivalent(partial, file, absent) ||
        real == fs::weakly_canonical(fs::absolute(file), absent)) {
      fail(ErrorKind::output,
           "writing {} would replace {}, an input or output of this run. Choose "
           "another name; --force does not change this.",
           target.string(), file.string());
    }
  }
}

std::string earlier_fingerprint(const OpenedInput& input) {
  const auto output = make_output(output_path(input.config), {});
  const auto checkpoint = Checkpoint::read(output->partial_path());
  return checkpoint ? checkpoint->fingerprint : output->earlier_fingerprint().value_or("");
}

Destination::Destination(const OpenedInput& input, const JobOptions& options, BackendKind backend)
    : input_(input), options_(options), target_(output_path(input.config)) {
  const Ranks& ranks = options.ranks;
  OutputContents contents = describe_contents(input);
  if (input.config.output.get<std::string>("compression") != "none") {
    if (ranks.count() > 1)
      input.config.output.reject("compression", "does not go with several ranks on one cube.");
    contents.chunks[Part::spectra] = contents.pixel_shape;
  }
  output_ = make_output(target_, std::move(contents));
  const std::vector<std::string> fingerprints = ranks.exchange(fingerprint_of(input, backend));
  fingerprint_ = fingerprints.front();
  if (const std::string& own = fingerprints[ranks.own()]; own != fingerprint_) {
    fail(ErrorKind::config,
         "this rank would not give the bits that rank 0 does: {}. Give all the same files, "
         "run.simd and kind of GPU.",
         explain_change(fingerprint_, own));
  }
  if (ranks.is_first()) {
    check_target();
    const auto earlier = options.resume ? output_->earlier_fingerprint() : std::nullopt;
    is_complete_ = earlier == fingerprint_;
    if (earlier && !is_complete_) change_ = explain_change(*earlier, fingerprint_);
  }
  is_complete_ = ranks.exchange_values<char>(is_complete_ ? 1 : 0).front() != 0;
}

void Destination::check_target() const {
  for (const fs::path& file : output_->files()) {
    refuse_to_replace(file, input_.cubes.files());
    refuse_to_replace(file, options_.protected_files);
    if (!options_.force && fs::exists(file) && !output_->earlier_fingerprint()) {
      fail(ErrorKind::output,
           "{} exists and is not an earlier output of restore. Choose another output.path, or add "
           "--force to replace it.",
           file.string());
    }
  }
}

std::string Destination::start_or_resume(std::optional<Blank>* blank) {
  PartialFile& partial = output_->claim();
  if (const auto earlier = options_.resume ? Checkpoint::read(partial.path()) : std::nullopt) {
    change_ = earlier->fingerprint == fingerprint_
                  ? ""
                  : explain_change(earlier->fingerprint, fingerprint_);
    partial.set_kept(change_.empty());
    if (change_.empty()) return earlier->to_text();
  }
  if (!change_.empty() && options_.tell)
    options_.tell(fmt::format("{} starts afresh: {}.", target_.string(), change_));
  return Checkpoint{fingerprint_, blank != nullptr ? output_->lay_out(*blank) : output_->lay_out()}
      .to_text();
}

void Destination::open(OutputContents contents, std::optional<Blank>* blank) {
  output_ = make_output(target_, std::move(contents));
  const Ranks& ranks = options_.ranks;
  checkpoint_ =
      Checkpoint::from_text(ranks.exchange(ranks.is_first() ? start_or_resume(blank) : "").front())
          .value();
  output_->adopt(checkpoint_.placement);
}

Sharing Destination::share(Index task, const Shape& pixels, Part part) {
  Sharing sharing{options_.ranks};
  if (task < checkpoint_.tasks) sharing.earlier = {pixels, 1};
  if (task == checkpoint_.tasks) sharing.earlier = checkpoint_.done;
  if (part == Part::spectra)
    sharing.recall_flags = [this](const Box& tile, std::uint32_t* flags) {
      output_->read(Part::flags, tile, flags);
    };
  // The library keeps the places of compressed chunks in memory until the end.
  if (output_->contents().chunks[Part::spectra]) return sharing;
  sharing.checkpoint = [this, task](const DoneTiles& done) {
    output_->sync();
    options_.ranks.meet();
    if (!options_.ranks.is_first()) return;
    Checkpoint{fingerprint_, checkpoint_.placement, task, done}.write(output_->claim().file());
    output_->claim().set_kept(true);
  };
  return sharing;
}

void Destination::abandon() {
  if (options_.ranks.is_first()) output_->claim().set_kept(false);
}

void Destination::publish(Provenance provenance) {
  if (!options_.ranks.is_first()) return;
  provenance.fingerprint = fingerprint_;
  // From here on the file has no checkpoint.
  output_->claim().set_kept(false);
  output_->publish(provenance);
}

}  // namespace centerburst
