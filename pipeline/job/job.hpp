#pragma once

#include "pipeline/job/destination.hpp"
#include "pipeline/job/prepared_job.hpp"

namespace centerburst {

/// Restores a cube from file to file. All ranks call it, and get the summary.
Summary run_job(OpenedInput& input, const JobOptions& options);

/// The backend for so many inputs like this one. All ranks get the same.
BackendChoice choose_for_job(const OpenedInput& input, const JobOptions& options, Index files);

/// What a file is restored with.
struct Means {
  PreparedJob& prepared;
  /// These two serve from file to file, if they are given. The crew is that of the spectra.
  Crew* crew = nullptr;
  std::optional<Blank>* blank = nullptr;
};

/// The same as run_job, with what `prepare` gives once the plan is final.
Summary restore_file(OpenedInput& input, const JobOptions& options, const BackendChoice& backend,
                     FunctionRef<Means()> prepare);

}  // namespace centerburst
