#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

inline constexpr std::size_t kMaxHosts = 100'000;

// The names in "n[001-500,600],r[1-2]c[1-4] login", in order and each once. Bad syntax, an empty list, a name that no
// host could have and more than kMaxHosts names are InputErrors.
std::vector<std::string> expand_hosts(std::string_view list);

// The sorted, folded list that expands to the same set of names.
std::string fold_hosts(std::span<const std::string> hosts);

// In lower case and without its domain: what stays the same however a host is spelt.
std::string short_host(std::string_view name);
inline bool same_host(std::string_view a, std::string_view b) { return short_host(a) == short_host(b); }

}  // namespace shakedown
