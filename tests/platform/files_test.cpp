#include "platform/files.hpp"

#include <gmock/gmock.h>

#include <iterator>
#include <stdexcept>

#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Files, WholeWritesReplaceAndAppendsAdd) {
  const ScratchFolder scratch;
  const auto file = scratch.path() / "a file";
  const std::string large(100'000, '\0');
  write_whole(file, "earlier");
  write_whole(file, large);
  append_to_file(file, "more");
  EXPECT_EQ(read_file(file), large + "more");
}

TEST(Files, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  const ScratchFolder scratch;
  const auto file = scratch.write("results", "earlier");
  const auto fail = [](const std::filesystem::path& temporary) {
    append_to_file(temporary, "half");
    throw std::runtime_error("disk full");
  };
  EXPECT_THROW(write_whole_with(file, fail), std::runtime_error);
  EXPECT_EQ(read_file(file), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const ScratchFolder scratch;
  EXPECT_THAT([&] { write_whole(scratch.path() / "absent/report", ""); },
              ThrowsMessage<std::system_error>(HasSubstr("absent/report: No such file")));
  EXPECT_THAT([&] { read_file(scratch.path()); }, ThrowsMessage<std::system_error>(HasSubstr("Is a directory")));
}

}  // namespace
}  // namespace shakedown
