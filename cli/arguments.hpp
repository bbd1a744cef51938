#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/inspect/inspect.hpp"
#include "tools/match/match.hpp"
#include "tools/simulate/simulated_file.hpp"

namespace centerburst::cli {

/// A config file and the changes to it.
struct ConfigArguments {
  std::string path;
  std::optional<std::string> backend;
  std::vector<std::string> assignments;
};

struct RestoreCommand {
  ConfigArguments config;
  bool force = false;
  bool resume = false;
  /// For `restore check`.
  bool is_dry = false;
  std::optional<std::string> json;
  std::optional<std::string> report;
};

struct InspectCommand {
  InspectionRequest request;
  bool force = false;
  std::optional<std::string> json;
};

struct InitCommand {
  InspectionRequest request;
};

struct CharacterizeCommand {
  ConfigArguments config;
  std::string output;
  /// In cm-1.
  std::optional<double> line;
  bool force = false;
  std::optional<std::string> json;
};

struct BenchCommand {
  ConfigArguments config;
  std::vector<Index> passes{1, 10, 100};
  /// Set for a sweep of the length in place of the passes; empty for the default lengths.
  std::optional<std::vector<Index>> lengths;
  Index repeats = 5;
  bool force = false;
  std::optional<std::string> json;
  std::optional<std::string> plot;
};

struct MatchCommand {
  MatchRequest request;
  std::string backend = "auto";
  bool force = false;
  std::optional<std::string> json;
};

struct ViewCommand {
  /// A config, a file that records its processing, or an output.
  ConfigArguments file;
  bool no_browser = false;
  /// 0 takes a free one.
  int port = 0;
};

struct ReportCommand {
  std::string output;
  std::optional<std::string> page;
  bool force = false;
};

struct SimulateCommand {
  Simulation simulation;
  SimulatedFile file;
};

/// Help, the version, the manual of options or the schema.
struct PrintCommand {
  std::string text;
};

using Command =
    std::variant<RestoreCommand, InspectCommand, InitCommand, CharacterizeCommand, BenchCommand,
                 MatchCommand, ViewCommand, ReportCommand, SimulateCommand, PrintCommand>;

Command parse_arguments(int count, const char* const* arguments);

}  // namespace centerburst::cli
