#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace shakedown {

// A column that keeps each distinct value once, as a label, and a code for each row. Equal rows have equal codes.
template <class Label>
class Interned {
 public:
  Interned() = default;

  // Every code must be an index into `labels`, which may repeat.
  Interned(std::vector<std::uint32_t> codes, std::vector<Label> labels) : codes_(std::move(codes)) {
    std::vector<std::uint32_t> merged;
    merged.reserve(labels.size());
    for (Label& label : labels) merged.push_back(intern(std::move(label)));
    if (labels_.size() < merged.size())
      for (std::uint32_t& code : codes_) code = merged[code];
  }

  void push_back(const Label& label) {
    codes_.push_back(!codes_.empty() && labels_[codes_.back()] == label ? codes_.back() : intern(label));
  }

  const Label& operator[](std::size_t row) const { return labels_[codes_[row]]; }
  const std::vector<std::uint32_t>& codes() const { return codes_; }
  const std::vector<Label>& labels() const { return labels_; }

 private:
  template <class Value>
  static std::size_t hash(const Value& value) {
    constexpr std::size_t kOdd = 1'000'003;
    if constexpr (requires { std::hash<Value>()(value); }) {
      return std::hash<Value>()(value);
    } else if constexpr (requires { value.second; }) {
      return hash(value.first) * kOdd + hash(value.second);
    } else {
      std::size_t mixed = 0;
      for (const auto& item : value) mixed = mixed * kOdd + hash(item);
      return mixed;
    }
  }

  template <class Given>
  std::uint32_t intern(Given&& label) {
    const std::size_t key = hash(label);
    for (auto [entry, end] = codes_by_hash_.equal_range(key); entry != end; ++entry)
      if (labels_[entry->second] == label) return entry->second;
    labels_.push_back(std::forward<Given>(label));
    return codes_by_hash_.emplace(key, static_cast<std::uint32_t>(labels_.size() - 1))->second;
  }

  std::vector<std::uint32_t> codes_;
  std::vector<Label> labels_;
  std::unordered_multimap<std::size_t, std::uint32_t> codes_by_hash_;
};

}  // namespace shakedown
