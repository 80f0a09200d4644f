#include <gmock/gmock.h>

#include <map>

#include "kernels/gauge/file.hpp"
#include "kernels/seeded.hpp"
#include "tests/gauge_files.hpp"
#include "tests/reference_data.hpp"
#include "tests/refusal.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown::qcd {
namespace {

using testing::HasSubstr;

GaugeField read_gauge_file(const std::filesystem::path& path, FileLinks links = FileLinks::reunitarised) {
  verify_gauge_file(path);
  return open_gauge_file(path, links);
}

TEST(PublishedGaugeFiles, HaveThePublishedPlaquettes) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const std::map<std::string, double> plaquettes{
      {"lat.sample.l4444", 0.59485015},      {"lat.sample.l4444.ildg", 0.59485015}, {"l4444.3x3.nersc", 0.59485015},
      {"lat.sample.l4448", 0.56905572},      {"l4448.3x2.nersc", 0.56905572},       {"chroma_t_nersc.cfg", 0.03824229},
      {"pyquda_weak_field.lime", 0.99480413}};
  for (const auto& [name, published] : plaquettes)
    EXPECT_NEAR(plaquette(read_gauge_file(reference_data() / name, FileLinks::as_stored)), published, 1e-8) << name;
}

class GaugeFiles : public testing::Test {
 protected:
  std::string refusal_of(const std::string& bytes) const {
    return refusal([&] { read_gauge_file(folder.write("links", bytes)); });
  }
  static std::string replaced(std::string bytes, const std::string& from, const std::string& to) {
    return bytes.replace(bytes.find(from), from.size(), to);
  }

  ScratchFolder folder;
  GaugeField gauge = seeded_gauge_field({2, 4, 2, 6}, 1);
  std::string milc = milc_file(gauge);
  std::string nersc = nersc_file(gauge);
  std::string scidac = ildg_file(gauge, true);
  std::string bare_ildg = ildg_file(gauge, false);
};

TEST_F(GaugeFiles, GiveBackTheirLinks) {
  const std::string archive = replaced(nersc, "IEEE64BIG", "IEEE64");
  std::string little_endian = archive;
  for (auto real = little_endian.end() - std::ssize(link_bytes<double>(gauge, 2)); real != little_endian.end();
       real += 8)
    std::reverse(real, real + 8);
  const std::string two_rows =
      lime_record("ildg-format",
                  "<f><rows>2</rows><precision>64</precision><lx>2</lx><ly>4</ly><lz>2</lz><lt>6</lt></f>") +
      lime_record("ildg-binary-data", link_bytes<double>(gauge, 2));
  const std::string only_scidac = lime_record("scidac-private-file-xml", "<f><dims>2 4 2 6 </dims></f>") +
                                  lime_record("scidac-private-record-xml", "<r><precision>F</precision></r>") +
                                  lime_record("scidac-binary-data", link_bytes<float>(gauge, 3)) +
                                  scidac.substr(scidac.rfind("scidac-checksum") - 16);
  for (const std::string& bytes : {milc, nersc, scidac, bare_ildg, archive, little_endian, two_rows, only_scidac}) {
    const GaugeField read = read_gauge_file(folder.write("links", bytes));
    EXPECT_EQ(read.lattice, gauge.lattice);
    EXPECT_LT(std::abs(read.link({1, 3, 0, 5}, 2)[2][1] - gauge.link({1, 3, 0, 5}, 2)[2][1]), 1e-6);
    EXPECT_NEAR(plaquette(read), plaquette(gauge), 1e-7);
  }
}

TEST_F(GaugeFiles, AreRefusedWhereverTheyAreCutShort) {
  for (const std::string& bytes : {milc, nersc, scidac, bare_ildg})
    for (std::size_t size = 16; size < bytes.size() - 8; size += size < 600 || size > bytes.size() - 300 ? 8 : 997)
      EXPECT_THAT(refusal_of(bytes.substr(0, size)),
                  testing::AnyOf(HasSubstr("links: truncated"), HasSubstr("no ildg-binary-data")))
          << size;
  EXPECT_THAT(refusal_of(scidac.substr(0, scidac.rfind("scidac-checksum") - 16)), HasSubstr("not the scidac-checksum"));
}

TEST_F(GaugeFiles, AreRefusedWithAnyBitOfALinkFlipped) {
  for (const std::string& bytes : {milc, nersc, scidac})
    for (std::size_t at = 1000; at < bytes.size() - 300; at += 1013) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
      EXPECT_THAT(refusal_of(damaged), HasSubstr("corrupt: the links have checksum")) << at;
    }
}

TEST_F(GaugeFiles, SurviveAnyDamageToTheirHeaders) {
  for (const std::string& bytes : {milc, nersc, scidac})
    for (std::size_t at = 0; at < 620; at += 3) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
      if (refusal_of(damaged) != "accepted") continue;
      EXPECT_NEAR(plaquette(read_gauge_file(folder.path() / "links")), plaquette(gauge), 1e-7) << at;
    }
}

TEST_F(GaugeFiles, WithoutAChecksumMustStillBeUnitary) {
  bare_ildg.replace(bare_ildg.size() - 4, 4, big_endian(std::nanf("")));
  EXPECT_THAT(refusal_of(bare_ildg), HasSubstr("the t link at site (1, 3, 1, 5) is not in SU(3)"));
}

TEST_F(GaugeFiles, NameWhatIsWrongWithThem) {
  EXPECT_THAT(refusal_of(""), HasSubstr("empty"));
  EXPECT_THAT(refusal_of("hello"), HasSubstr("not in MILC, NERSC or ILDG format"));
  EXPECT_THAT(refusal_of(milc + "x"), HasSubstr("too long"));
  EXPECT_THAT(refusal_of(replaced(nersc, "DIMENSION_1 = 2", "DIMENSION_1 = 2000000000")),
              HasSubstr("must be from 2 to"));
  EXPECT_THAT(refusal_of(replaced(nersc, "DIMENSION_1 = 2", "DIMENSION_1 = 3")), HasSubstr("is odd"));
  EXPECT_THAT(refusal_of(replaced(nersc, "_1 = 2\nDIMENSION_2=4", "_1 = 4\nDIMENSION_2=2")), HasSubstr("plaquette"));
  EXPECT_THAT(refusal_of(replaced(nersc, "CHECKSUM", "CHEQUESUM")), HasSubstr("no CHECKSUM"));
  EXPECT_THAT(refusal([&] { read_gauge_file(folder.path() / "absent"); }), HasSubstr("absent: No such file"));
  EXPECT_THAT(refusal([&] { read_gauge_file(folder.path()); }), HasSubstr("directory"));
}

}  // namespace
}  // namespace shakedown::qcd
