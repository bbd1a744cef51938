#include "cli/match_arguments.hpp"

#include "core/error.hpp"

namespace centerburst::cli {

void add_match_options(CLI::App& app, MatchCommand& command) {
  MatchRequest& request = command.request;
  app.add_option("FILE", request.scene.path, "An image, or a cube whose last axis has the bands")
      ->required()
      ->type_name("");
  app.add_option("--dataset", request.scene.dataset,
                 "Its dataset; /spectra in an output of restore")
      ->type_name("NAME");
  app.add_option("--template", request.pattern.path, "An image or a cube of what to look for")
      ->type_name("FILE");
  app.add_option("--template-dataset", request.pattern.dataset,
                 "Its dataset; without --template, one in FILE")
      ->type_name("NAME");
  app.add_option("--cut", request.cut, "Instead, this part of the image is the template")
      ->type_name("TOP,LEFT,ROWS,COLUMNS")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::NonNegativeNumber.description(""))
      ->excludes("--template", "--template-dataset");
  app.add_option("--band", request.band,
                 "The nearest band, or the mean over a range, in the last axis's unit [all]")
      ->type_name("X|MIN,MAX")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--threshold", request.threshold,
                 "The lowest score that counts, up to 1 [0.6, or more for a small template]")
      ->type_name("SCORE");
  app.add_option("--backend", command.backend, "auto, cuda, cpu or reference")
      ->type_name("NAME")
      ->transform(
          CLI::IsMember({"auto", "cuda", "cpu", "reference"}, CLI::ignore_case).description(""));
  app.add_option("--json", command.json, "Writes the matches as JSON; - is standard output")
      ->type_name("FILE");
  app.add_flag("--force", command.force, "Lets --json replace a file of another kind");
}

MatchCommand completed(MatchCommand command) {
  MatchRequest& request = command.request;
  if (request.cut.empty() && request.pattern.path.empty() && !request.pattern.dataset)
    fail(ErrorKind::config, "restore match needs --template, --template-dataset or --cut.");
  if (!request.cut.empty() && request.cut.size() != 4)
    fail(ErrorKind::config, "--cut takes four numbers: top, left, rows and columns.");
  if (request.band.size() > 2)
    fail(ErrorKind::config, "--band takes one number, or the two ends of a range.");
  if (request.threshold && !(*request.threshold > 0 && *request.threshold <= 1))
    fail(ErrorKind::config, "--threshold is {}, and must lie above 0 and up to 1.",
         *request.threshold);
  if (request.pattern.path.empty()) request.pattern.path = request.scene.path;
  return command;
}

}  // namespace centerburst::cli
