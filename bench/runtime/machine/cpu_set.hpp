// Sets of CPUs, by the operating system's numbers, and sharing them out among ranks.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

namespace barrier_bench::internal {

/// Sorted.
using CpuSet = std::vector<int>;

/// The same in a fixed size, for sending. Linux has no more CPUs.
using CpuMask = std::bitset<8192>;
CpuMask to_mask(const CpuSet& cpus);
CpuSet to_cpus(const CpuMask& mask);

CpuSet intersection(const CpuSet& left, const CpuSet& right);
CpuSet union_of(const std::vector<CpuSet>& sets);

/// "0-3,8".
std::string format_cpus(const std::vector<int>& cpus);

/// Grants as many ranks as can be one of their wishes, and none twice. Earlier ranks and earlier
/// wishes go first.
std::vector<std::optional<int>> one_each(const std::vector<std::vector<int>>& wishes);

/// Some ranks of one host that outnumber the CPUs of their bindings. None if each can have its own.
std::vector<int> crowded_ranks(const std::vector<CpuSet>& bindings);

}  // namespace barrier_bench::internal
