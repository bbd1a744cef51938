#include "datasets/file_sink.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "datasets/frame_files.hpp"
#include "datasets/output_contents.hpp"
#include "datasets/placeholders.hpp"

namespace centerburst {

namespace fs = std::filesystem;

namespace {

/// A part of a tile that is a good chunk of a compressed output. It divides every tile.
Shape chunk_within(Shape tile, const Shape& pixels, Index pixel_bytes) {
  constexpr Index chunk_bytes = 256 * kibibyte;
  Index room = chunk_bytes / pixel_bytes;
  for (Index axis = std::ssize(tile) - 1; axis >= 0; --axis) {
    Index length = std::clamp<Index>(room, 1, tile[axis]);
    while (tile[axis] < pixels[axis] && tile[axis] % length != 0) --length;
    tile[axis] = length;
    room /= length;
  }
  return tile;
}

/// That of an unfinished run comes before that of a whole output. Empty if there is neither.
std::string fingerprint_left(const std::optional<Checkpoint>& checkpoint, const Output& output) {
  return checkpoint ? checkpoint->fingerprint : output.earlier_fingerprint().value_or("");
}

}  // namespace

fs::path output_path(const Config& config) {
  return fill_placeholders(config.output.get<std::string>("path"), config);
}

void refuse_to_replace(const fs::path& target, const std::vector<fs::path>& files) {
  const fs::path partial = PartialFile::path_for(target);
  const fs::path real = fs::path(partial).replace_extension();
  for (const fs::path& file : files) {
    std::error_code absent;
    if (fs::equivalent(real, file, absent) || fs::equivalent(partial, file, absent) ||
        real == fs::weakly_canonical(fs::absolute(file), absent) || is_among_frames(real, file) ||
        is_among_frames(partial, file)) {
      fail(ErrorKind::output,
           "writing {} would replace {}, an input or output of this run. Choose "
           "another name; --force does not change this.",
           target.string(), file.string());
    }
  }
}

void require_replaceable(const Output& output, const OutputRules& rules) {
  for (const fs::path& file : output.files()) {
    refuse_to_replace(file, rules.protected_files);
    if (!rules.force && fs::exists(file) && !output.earlier_fingerprint()) {
      fail(ErrorKind::output,
           "{} exists and is not an earlier output of restore. Choose another output.path, or add "
           "--force to replace it.",
           file.string());
    }
  }
}

std::string earlier_fingerprint(const OpenedInput& input) {
  const auto output = make_output(output_path(input.config), {});
  return fingerprint_left(Checkpoint::read(output->partial_path()), *output);
}

std::unique_ptr<OpenedInput> open_as_begun(const OpenedInput& input, const Processor& processor) {
  const std::optional<Config> released = input.config.with_released_choices();
  if (!released) return nullptr;
  const auto output = make_output(output_path(input.config), {});
  const auto checkpoint = Checkpoint::read(output->partial_path());
  const std::string earlier = fingerprint_left(checkpoint, *output);
  const bool is_begun = checkpoint ? checkpoint->versions.front() == "0.1.0"
                                   : !earlier.empty() && is_of_release_0_1(earlier);
  if (!is_begun) return nullptr;
  auto begun = std::make_unique<OpenedInput>(*released);
  return Fingerprint(*begun, processor).change_from(earlier).empty() ? std::move(begun) : nullptr;
}

FileSink::FileSink(const OpenedInput& input, const OutputRules& rules, const Ranks& ranks,
                   const Processor& processor)
    : input_(input),
      rules_(rules),
      ranks_(ranks),
      target_(output_path(input.config)),
      is_provisional_(input.plan->pending_motion().has_value()),
      fingerprint_(input, processor) {
  OutputContents contents = describe_contents(input);
  if (input.config.output.get<std::string>("compression") != "none") {
    if (ranks.count() > 1)
      input.config.output.reject("compression", "does not go with several ranks on one cube.");
    contents.chunks[Part::spectra] = contents.pixel_shape;
  }
  output_ = make_output(target_, std::move(contents));
  if (const std::string change =
          fingerprint_.change_from(ranks.exchange(fingerprint_.text()).front());
      !change.empty()) {
    fail(ErrorKind::config,
         "this rank would not give the bits that rank 0 does: {}. Give all the same files, "
         "run.simd and kind of GPU.",
         change);
  }
  if (ranks.count() > 1 && is_on_nfs(folder())) {
    fail(ErrorKind::output,
         "{} is on NFS, which writes whole pages, so ranks could overwrite the edges of each "
         "other's tiles. Write to a parallel or a local file system, or use one process for each "
         "file.",
         target_.string());
  }
  if (ranks.is_first()) {
    for (const fs::path& file : output_->files()) refuse_to_replace(file, input_.files.paths());
    require_replaceable(*output_, rules);
    const auto earlier = rules.resume ? output_->earlier_fingerprint() : std::nullopt;
    if (earlier) change_ = fingerprint_.change_from(*earlier);
    is_complete_ = earlier && change_.empty();
  }
  is_complete_ = ranks.exchange_values<char>(is_complete_ ? 1 : 0).front() != 0;
}

std::string FileSink::start_or_resume(std::optional<LayoutTemplate>& layout) {
  PartialFile& partial = output_->claim();
  if (const auto earlier = rules_.resume ? Checkpoint::read(partial.path()) : std::nullopt) {
    change_ = fingerprint_.change_from(earlier->fingerprint);
    partial.set_kept(change_.empty());
    if (change_.empty()) return earlier->to_text();
  }
  if (!change_.empty() && rules_.tell)
    rules_.tell(fmt::format("{} starts afresh: {}.", target_.string(), change_));
  return Checkpoint{fingerprint_.text(), output_->lay_out(layout)}.to_text();
}

void FileSink::open(std::optional<LayoutTemplate>& layout) {
  const engine::Plan& plan = *input_.plan;
  OutputContents contents = is_provisional_ ? describe_contents(input_) : output_->contents();
  if (input_.config.output.get<std::string>("compression") != "none") {
    for (const Chain& chain : plan.results())
      contents.chunks[chain.part()] = chunk_within(
          plan.setup(chain).tiling.tile, chain.output.pixels, chain.program.output_bytes());
  }
  output_ = make_output(target_, std::move(contents));
  checkpoint_ = Checkpoint::from_text(
                    ranks_.exchange(ranks_.is_first() ? start_or_resume(layout) : "").front())
                    .value();
  if (checkpoint_.versions.back() != version) checkpoint_.versions.emplace_back(version);
  output_->adopt(checkpoint_.placement);
  if (const auto& motion = plan.spectra().output.motion; motion && ranks_.is_first())
    output_->write(Part::offsets, {}, motion->table().data());
}

bool FileSink::wants(Part part) const { return part != Part::zpd || output_->contents().has_zpd; }

void FileSink::write(Part part, const Box& pixels, const void* values) {
  output_->write(part, pixels, values);
}

void FileSink::take_verdicts(std::span<const SweepVerdict> verdicts) {
  if (!output_->contents().has_slips) return;
  if (checkpoint_.placement.offsets[Part::slips] >= 0) {
    std::vector<float> slips(verdicts.size());
    std::ranges::transform(verdicts, slips.begin(), &SweepVerdict::whole_slip);
    if (ranks_.is_first()) output_->write(Part::slips, {}, slips.data());
    return;
  }
  // Release 0.1.0 has begun this file. It left no room for slips, and undid none.
  if (std::ranges::all_of(
          verdicts, [](const SweepVerdict& own) { return own.slip == 0 && own.cold_slip == 0; }))
    return;
  checkpoint_.whole_results = checkpoint_.done.count = 0;
  if (rules_.tell && ranks_.is_first())
    rules_.tell(
        fmt::format("{} starts afresh: release 0.1.0 did not align its sweeps.", target_.string()));
}

std::optional<Shape> FileSink::granule(Part part) const { return output_->contents().chunks[part]; }

Index FileSink::number_of(Part part) const {
  const std::deque<Chain>& results = input_.plan->results();
  return std::ranges::find(results, part, &Chain::part) - results.begin();
}

DoneTiles FileSink::earlier_tiles(Part part) const {
  if (number_of(part) < checkpoint_.whole_results)
    return {input_.plan->find_result(part)->output.pixels, 1};
  return number_of(part) == checkpoint_.whole_results ? checkpoint_.done : DoneTiles{};
}

void FileSink::read_flags(const Box& pixels, std::uint32_t* flags) const {
  output_->read(Part::flags, pixels, flags);
}

void FileSink::checkpoint(Part part, const DoneTiles& done) {
  // HDF5 keeps the places of compressed chunks in memory until the end.
  if (granule(Part::spectra)) return;
  input_.files.require_unchanged();
  sync();
  if (!ranks_.is_first()) return;
  Checkpoint{fingerprint_.text(), checkpoint_.placement, number_of(part), done,
             checkpoint_.versions}
      .write(output_->claim().file());
  output_->claim().set_kept(true);
}

void FileSink::sync() const {
  output_->sync();
  ranks_.meet();
}

void FileSink::abandon() {
  if (ranks_.is_first()) output_->claim().set_kept(false);
}

void FileSink::publish(Provenance provenance) {
  if (!ranks_.is_first()) return;
  provenance.fingerprint = fingerprint_.text();
  std::erase(checkpoint_.versions, version);
  provenance.earlier_versions = fmt::to_string(fmt::join(checkpoint_.versions, " "));
  // From here on the file has no checkpoint.
  output_->claim().set_kept(false);
  output_->publish(provenance);
}

}  // namespace centerburst
