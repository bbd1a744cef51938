#include "tools/view/granted_files.hpp"

#include <algorithm>
#include <set>

namespace centerburst::view {
namespace {

constexpr Index most_datasets_of_file = 32;

std::shared_ptr<const CubeReader> cube_of(const OpenedFiles& files, const Options& source) {
  return std::static_pointer_cast<const CubeReader>(files.open(source));
}

}  // namespace

GrantedFiles::GrantedFiles(const OpenedInput& start) : start_(start) {
  Config config = start.config;
  add(location_of(config.input), cube_of(start.files, config.input));
  for (const Options* source : config.sources())
    add(location_of(*source), cube_of(start.files, *source));
  used_arrays_ = std::ssize(arrays_);
  // How the files of sweeps are stacked depends on what an array is for.
  if (location_key(config.input) == "sweeps") return;
  std::set<std::string> seen;
  for (Index number = 0; number < used_arrays_; ++number) {
    if (const auto [location, is_new] = seen.insert(arrays_[number].location); is_new)
      add_other_datasets(*location);
  }
}

void GrantedFiles::add(const std::string& location, const std::shared_ptr<const CubeReader>& cube) {
  const auto is_same = [&](const Array& known) {
    return known.location == location &&
           rooted_dataset(known.dataset) == rooted_dataset(cube->info().dataset);
  };
  if (std::ranges::none_of(arrays_, is_same))
    arrays_.push_back({location, cube->info().dataset, std::make_shared<GrantedCube>(cube)});
}

void GrantedFiles::add_other_datasets(const std::string& location) {
  std::vector<std::string> datasets = list_datasets(location, {});
  if (datasets.size() < 2) return;
  datasets.resize(std::min(std::ssize(datasets), most_datasets_of_file));
  const std::set granted(start_.files.paths().begin(), start_.files.paths().end());
  const auto is_granted = [&](const std::filesystem::path& file) { return granted.contains(file); };
  for (const std::string& dataset : datasets) {
    try {
      // A link or a virtual dataset may lead to other files.
      const std::shared_ptr<const CubeReader> cube = open_cube(location, dataset);
      if (std::ranges::all_of(cube->info().files, is_granted)) add(location, cube);
    } catch (const Error&) {
      // What cannot be read is not offered.
      continue;
    }
  }
}

Index GrantedFiles::make_room(const Processor& processor, Index host_bytes) {
  Index taken = 0;
  for (const Array& array : std::span(arrays_).first(used_arrays_)) {
    if (processor.kind() == BackendKind::cuda) {
      try {
        processor.make_current();
        // Its tiles need room there too.
        const auto spare = cuda::allocate_on_device(512 * mebibyte);
        array.cube->hold(Memory::device);
        continue;
      } catch (const DeviceMemoryError&) {
        // The host may still have room.
      }
    }
    if (taken + array.cube->bytes() > host_bytes) continue;
    array.cube->hold(Memory::host);
    taken += array.cube->bytes();
  }
  return taken;
}

void GrantedFiles::fill(Index threads, Index memory_bytes, const Monitor& monitor) {
  if (has_filled_) return;
  for (const Array& array : arrays_) {
    if (HeldCopy* copy = array.cube->copy()) copy->fill(threads, memory_bytes, monitor);
  }
  require_as_started([&] { start_.files.require_unchanged(); });
  has_filled_ = true;
}

void GrantedFiles::require_unchanged_for(const Config& config) const {
  if (!has_filled_ || !has_room_for(config))
    require_as_started([&] { start_.files.require_unchanged(); });
}

Index GrantedFiles::bytes() const {
  Index sum = 0;
  for (const Array& array : std::span(arrays_).first(used_arrays_)) sum += array.cube->bytes();
  return sum;
}

bool GrantedFiles::has_room_for(const Config& config) const {
  Config own = config;
  return arrays_.front().cube->copy() != nullptr &&
         std::ranges::all_of(own.sources(), [&](const Options* source) {
           return arrays_[number_of(*source)].cube->copy() != nullptr;
         });
}

Index GrantedFiles::number_of(const Options& source) const {
  const auto found = std::ranges::find_if(arrays_, [&](const Array& array) {
    return array.location == source.find<std::string>("path") &&
           rooted_dataset(array.dataset) ==
               rooted_dataset(source.find<std::string>("dataset").value_or(""));
  });
  if (found == arrays_.end())
    source.reject("is none of the arrays that restore view was started with. Choose one.");
  return found - arrays_.begin();
}

Embedder GrantedFiles::embedder() const {
  return {.find_array = [this](const Options& source) { return arrays_[number_of(source)].cube; },
          .input = arrays_.front().cube};
}

void require_as_started(FunctionRef<void()> require_unchanged) try {
  require_unchanged();
} catch (const Error& error) {
  fail(error.kind(), "a file has changed since restore view was started. Start it again.");
}

}  // namespace centerburst::view
