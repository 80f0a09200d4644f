#include "harness/commands/output_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <system_error>

#include "harness/run_directory.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

bool is_evidence(const fs::path& file, std::span<const fs::path> inputs) {
  std::error_code missing;
  if (!fs::exists(file)) return false;
  for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path())
    if (fs::exists(RunDirectory(folder).journal())) return true;
  return file.extension() == ".h5" ||
         std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(file, input, missing); });
}

}  // namespace

void write_output(std::string_view flag, const fs::path& output, std::span<const fs::path> inputs,
                  std::string_view content) try {
  if (const Descriptor redirected = existing_writer(output)) {
    redirected.write_all(content);
    return;
  }
  // Renaming a file over a device or a pipe would destroy it.
  if (fs::exists(output) && !fs::is_regular_file(output)) {
    Descriptor(output, O_WRONLY).write_all(content);
    return;
  }
  const fs::path file = fs::weakly_canonical(fs::absolute(output));
  if (is_evidence(file, inputs))
    throw InputError("{}: {} belongs to a run and is never replaced; choose another name", flag, file.string());
  write_whole(file, content);
} catch (const std::system_error& error) {
  throw InputError("{}: cannot write {}: {}", flag, output.string(), error.code().message());
}

}  // namespace shakedown
