// Sets of CPUs, by the operating system's numbers, and sharing them out among ranks.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

namespace barrier_bench::internal {

/// CPU numbers in rising order.
using CpuSet = std::vector<int>;

/// A CpuSet of fixed size, for sending. Linux has at most so many CPUs.
using CpuMask = std::bitset<8192>;
CpuMask to_mask(const CpuSet& cpus);
CpuSet to_cpus(const CpuMask& mask);

CpuSet intersection(const CpuSet& left, const CpuSet& right);
CpuSet union_of(const std::vector<CpuSet>& sets);

/// "0-3,8".
std::string format_cpus(const std::vector<int>& cpus);

/// Gives as many ranks as possible one of the CPUs that they wish for, and no CPU to two. Earlier
/// ranks and earlier wishes go first.
std::vector<std::optional<int>> assign_own_cpus(const std::vector<std::vector<int>>& wishes);

/// Some ranks of one host that outnumber the CPUs of their bindings. None if each can have its own.
std::vector<int> crowded_ranks(const std::vector<CpuSet>& bindings);

}  // namespace barrier_bench::internal
