#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace shakedown {

// A column that keeps each distinct value once, as a label, and a code for each row. Equal rows have equal codes.
template <class Label>
class Interned {
 public:
  Interned() = default;

  // Every code must be an index into `labels`, which may repeat.
  Interned(std::vector<std::uint32_t> codes, const std::vector<Label>& labels) : codes_(std::move(codes)) {
    std::vector<std::uint32_t> merged;
    merged.reserve(labels.size());
    for (const Label& label : labels) merged.push_back(intern(label));
    for (std::uint32_t& code : codes_) code = merged[code];
  }

  void push_back(const Label& label) { codes_.push_back(intern(label)); }

  const Label& operator[](std::size_t row) const { return labels_[codes_[row]]; }
  const std::vector<std::uint32_t>& codes() const { return codes_; }
  const std::vector<Label>& labels() const { return labels_; }

 private:
  std::uint32_t intern(const Label& label) {
    const auto [entry, is_new] = index_.try_emplace(label, static_cast<std::uint32_t>(labels_.size()));
    if (is_new) labels_.push_back(label);
    return entry->second;
  }

  std::vector<std::uint32_t> codes_;
  std::vector<Label> labels_;
  std::map<Label, std::uint32_t> index_;
};

}  // namespace shakedown
