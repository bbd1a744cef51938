#include <algorithm>

#include "datasets/outputs/hdf5_layout.hpp"
#include "datasets/outputs/output.hpp"

namespace centerburst {
namespace {

class Hdf5Output final : public Output {
 public:
  using Output::Output;

  [[nodiscard]] std::optional<std::string> earlier_fingerprint() const override {
    if (is_hdf5_output(target())) return read_root_attribute(target(), "fingerprint").value_or("");
    return is_remnant_with(target(), program_name) ? std::optional<std::string>("") : std::nullopt;
  }

  [[nodiscard]] bool earlier_has_spectra() const override {
    return read_root_attribute(target(), "config").value_or("").find("- fft:") != std::string::npos;
  }

  void write(Part part, const Box& pixels, const void* values) const override {
    if (!contents().chunks[part]) return Output::write(part, pixels, values);
    chunks_->write(*std::ranges::find(layout_.arrays, part_paths[part], &ArrayLayout::path),
                   contents().box(part, pixels), values);
  }

  void publish(const Provenance& provenance) override {
    if (chunks_) {
      chunks_->close();
    } else {
      file().resize(placement().end);
    }
    publish_hdf5(claim(), hdf5_root_attributes(contents(), provenance));
  }

 private:
  Placement place_parts() override {
    layout_ = hdf5_layout(contents());
    const std::vector<Index> offsets = lay_out_hdf5(claim(), layout_);
    Placement placement{{}, file().size()};
    for (const Part part : all_parts) {
      const auto array = std::ranges::find(layout_.arrays, part_paths[part], &ArrayLayout::path);
      placement.offsets[part] =
          array != layout_.arrays.end() ? offsets[array - layout_.arrays.begin()] : -1;
    }
    if (contents().chunks[Part::spectra]) chunks_ = open_chunk_writer(claim());
    return placement;
  }

  FileLayout layout_;
  std::unique_ptr<ChunkWriter> chunks_;
};

}  // namespace

std::unique_ptr<Output> make_hdf5_output(const std::filesystem::path& target,
                                         OutputContents contents) {
  return std::make_unique<Hdf5Output>(target, std::move(contents));
}

bool is_hdf5_output(const std::filesystem::path& path) {
  return read_root_attribute(path, "program") == program_name;
}

}  // namespace centerburst
