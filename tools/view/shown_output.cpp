// The subject of an output, which has one cube and no recipe to change.

#include "centerburst/version.hpp"
#include "tools/results/stored_output.hpp"
#include "tools/view/granted_files.hpp"
#include "tools/view/subject.hpp"

namespace centerburst::view {
namespace {

constexpr std::size_t most_shown_text_bytes = 32 * kibibyte;

class StoredCube final : public ShownCube {
 public:
  StoredCube(const std::filesystem::path& path, const Options& run)
      : output_(path), threads_(cpu_threads(run)), free_bytes_(MemoryBudget(run).left()) {
    const std::shared_ptr<const Source> spectra = output_.arrays(Part::spectra).values;
    const Index bytes = volume(spectra->storage().shape) * spectra->storage().format.bytes();
    if (bytes > free_bytes_ / 8 * 7) return;
    copy_ = std::make_shared<HeldCopy>(spectra, Memory::host);
    free_bytes_ -= bytes;
  }

  [[nodiscard]] const StoredOutput& output() const { return output_; }
  [[nodiscard]] const ResultFacts& facts() const override { return output_.facts(); }
  [[nodiscard]] std::vector<Json::Member> particulars() const override { return {}; }

  [[nodiscard]] std::unique_ptr<const ResultTiles> few_tiles() const override {
    return tiles(Part::spectra);
  }

  [[nodiscard]] Json trace(const Shape& /*position*/, Index /*sweep*/,
                           Payload& /*payload*/) const override {
    return {};
  }

  [[nodiscard]] std::unique_ptr<const ResultTiles> all_tiles(Part part,
                                                             const Monitor& monitor) override {
    if (copy_) copy_->fill(threads_, free_bytes_ / 2, monitor);
    return tiles(part);
  }

  [[nodiscard]] bool is_resident() const override { return copy_ != nullptr; }

  [[nodiscard]] Json check(const Monitor& /*monitor*/) override { return findings_; }

 private:
  [[nodiscard]] std::unique_ptr<const ResultTiles> tiles(Part part) const {
    require_as_started([&] { output_.require_unchanged(); });
    ResultArrays::Arrays arrays = output_.arrays(part);
    if (copy_ && part == Part::spectra) arrays.values = copy_;
    return std::make_unique<ResultArrays>(std::move(arrays), facts().pixels, threads_,
                                          free_bytes_ / 2);
  }

  [[nodiscard]] Json record(const char* name) const {
    return clipped(output_.record(name), most_shown_text_bytes);
  }

  StoredOutput output_;
  Index threads_;
  Index free_bytes_;
  std::shared_ptr<HeldCopy> copy_;
  Json findings_ = Json::object(
      {{"records",
        Json::object({{"checks", record("checks")}, {"validation", record("validation")}})}});
};

class ShownOutput final : public Subject {
 public:
  ShownOutput(const std::filesystem::path& path, const Options& run)
      : cube_(std::make_shared<StoredCube>(path, run)), config_(cube_->output().record("config")) {}

  [[nodiscard]] Json describe() const override {
    return Json::object({{"version", version},
                         {"name", cube_->output().path().filename().string()},
                         {"place", cube_->is_resident() ? "memory" : "file"},
                         {"flag_names", describe_flags()},
                         {"config", clipped(config_, most_shown_text_bytes)}});
  }

  [[nodiscard]] std::shared_ptr<ShownCube> cube(const ConfigNode& /*recipe*/,
                                                const Monitor& /*monitor*/) override {
    return cube_;
  }

  [[nodiscard]] std::string yaml(const ConfigNode& /*recipe*/,
                                 const Monitor& /*monitor*/) override {
    return config_;
  }

 private:
  std::shared_ptr<StoredCube> cube_;
  std::string config_;
};

}  // namespace

std::unique_ptr<Subject> open_output(const std::filesystem::path& path, const Options& run) {
  return std::make_unique<ShownOutput>(path, run);
}

}  // namespace centerburst::view
