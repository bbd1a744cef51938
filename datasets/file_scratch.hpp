#pragma once

#include <filesystem>

#include "pipeline/scratch.hpp"

namespace centerburst {

/// Keeps what does not fit the memory budget in files without a name, which vanish however the
/// program ends.
class FileScratch final : public Scratch {
 public:
  explicit FileScratch(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void require_room_for_tables(Index bytes) const override;
  [[nodiscard]] std::unique_ptr<SpilledRows> spill(const Shape& pixels,
                                                   Index row_bytes) const override;
  [[nodiscard]] std::unique_ptr<Source> unpack(const Source& source, bool to_disk, Index workers,
                                               const Monitor& monitor) const override;

 private:
  std::filesystem::path folder_;
};

}  // namespace centerburst
