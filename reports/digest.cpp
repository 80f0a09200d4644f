#include "reports/digest.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

#include "platform/files.hpp"

namespace shakedown {

std::string sha256_of(const std::filesystem::path& file) {
  const auto check = [](int status) {
    if (status != 1) throw std::runtime_error("OpenSSL could not work out a SHA-256");
  };
  const Descriptor input(file, O_RDONLY);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  check(EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr));
  std::vector<char> block(1U << 18U);
  while (const ssize_t size = read(input.get(), block.data(), block.size())) {
    if (size < 0) throw_errno("cannot read " + file.string());
    check(EVP_DigestUpdate(context.get(), block.data(), static_cast<std::size_t>(size)));
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  check(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace shakedown
