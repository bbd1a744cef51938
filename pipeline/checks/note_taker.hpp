#pragma once

#include "pipeline/checks/census.hpp"
#include "pipeline/checks/notes.hpp"
#include "pipeline/reference.hpp"

namespace centerburst {

/// Takes notes while the reference evaluates sampled pixels, which it does anyway to validate them.
/// Serves one thread.
class NoteTaker {
 public:
  /// `chain` must outlive this.
  explicit NoteTaker(const Chain& chain);

  /// For a pixel of a tile that has that place in a sample of that size. The reference is to call
  /// the result.
  [[nodiscard]] StageVisitor follow(const Tile& tile, Index pixel, Index place,
                                    Index sampled_pixels);

  [[nodiscard]] const SampleNotes& notes() const { return notes_; }
  void forget() { notes_ = {}; }

 private:
  void visit(Index stages, const ReferencePixel& pixel);
  void note_stored(const ReferencePixel& pixel);
  void note_searched(const ReferencePixel& pixel);
  void note_transform(const ReferencePixel& pixel);
  void note_source_distance(const ReferencePixel& pixel);
  void note_quotients(const ReferencePixel& pixel);
  [[nodiscard]] NotePlace place_of(const ReferencePixel& pixel) const;

  const Chain& chain_;
  /// After fewer stages than this, a pixel is one sweep as it was measured. Rejected ones get no
  /// notes.
  Index joining_stage_ = 0;
  /// The tables of a ratio or a calibration.
  std::vector<TableSlot> sources_;
  SampleNotes notes_;
  /// The notes that the present pixel may still add, however many it is made of.
  Index room_ = 0;
  /// As in NotePlace.
  Index result_ = 0;
  /// Those of a moving scene, until their interferogram is assembled.
  std::vector<double> readings_;
  /// The typical step of the interferogram that is on its way.
  double noise_ = 0;
};

/// All checks of what a chain has read. The notes are sorted; without any, those that need them are
/// skipped.
CheckList check_chain(const Chain& chain, const Census& census, const SampleNotes& notes);

}  // namespace centerburst
