#include "harness/commands/output_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <ostream>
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

class Pieces : public std::streambuf {
 public:
  explicit Pieces(const Descriptor& file) : file_(file) { setp(buffer_.data(), buffer_.data() + buffer_.size()); }

 protected:
  int sync() override {
    file_.write_all({pbase(), pptr()});
    setp(pbase(), epptr());
    return 0;
  }
  int_type overflow(int_type letter) override {
    sync();
    return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
  }

 private:
  const Descriptor& file_;
  std::array<char, 1 << 16> buffer_{};
};

// A failure to write comes out as the descriptor's own error.
void write_to(const Descriptor& file, const std::function<void(std::ostream&)>& write) {
  Pieces pieces(file);
  std::ostream out(&pieces);
  out.exceptions(std::ios::badbit);
  write(out);
  out.flush();
}

}  // namespace

void write_output(std::string_view flag, const fs::path& output, std::span<const fs::path> inputs,
                  std::string_view content) {
  stream_output(flag, output, inputs, [&](std::ostream& out) { out << content; });
}

void stream_output(std::string_view flag, const fs::path& output, std::span<const fs::path> inputs,
                   const std::function<void(std::ostream&)>& write) try {
  if (const Descriptor redirected = existing_writer(output)) {
    write_to(redirected, write);
    return;
  }
  // Renaming a file over a device or a pipe would destroy it.
  if (fs::exists(output) && !fs::is_regular_file(output)) {
    write_to(Descriptor(output, O_WRONLY), write);
    return;
  }
  const fs::path file = fs::weakly_canonical(fs::absolute(output));
  if (is_evidence(file, inputs))
    throw InputError("{}: {} belongs to a run and is never replaced; choose another name", flag, file.string());
  write_whole_with(
      file, [&](const fs::path& temporary) { write_to(Descriptor(temporary, O_WRONLY | O_CREAT | O_TRUNC), write); });
} catch (const std::system_error& error) {
  throw InputError("{}: cannot write {}: {}", flag, output.string(), error.code().message());
}

}  // namespace shakedown
