// The winners that `barrier-bench tune` has found on one kind of node. docs/reference.md has the
// format.
#pragma once

#include <memory>

#include "runtime/execute/waiting.hpp"
#include "runtime/machine/seating.hpp"

namespace barrier_bench::internal {

/// What an entry is for: so many ranks, on so many of the machine's parts, that wait so.
struct TuningKey {
  int ranks;
  int cores;
  int l3s;
  int packages;
  bool oversubscribed;
  Wait wait;

  static TuningKey of(const Seating& team, Wait wait);
  bool operator==(const TuningKey&) const = default;
};

struct TuningEntry {
  TuningKey key;
  /// A name that works after `-a`.
  std::string barrier;
  /// For the record: back to back and after a late arrival, with the library's times.
  std::string placement{};
  double ns = 0;
  double late_ns = 0;
  double library_ns = 0;
  double library_late_ns = 0;

  /// Why `barrier` cannot be used in this process, if so: it may be misspelt, or a plug-in's.
  [[nodiscard]] std::string fault() const;
};

/// What winners hold for.
struct NodeKind {
  std::string cpu;
  std::string topology;
  std::string library;

  /// The whole machine, whatever part of it this job has. That takes hwloc milliseconds.
  static NodeKind here();
};

struct TuningFile {
  std::string path;
  NodeKind kind;
  std::vector<TuningEntry> entries{};

  /// Both throw an Error that gives the cause, without the file's name.
  static TuningFile read(const std::string& path);
  void require_for(const NodeKind& node) const;
  [[nodiscard]] std::string as_json() const;

  /// From the nearest entry on, as far as they tell anything of that key.
  [[nodiscard]] std::vector<std::string> barriers_for(const TuningKey& key) const;
};

/// Collective. The file of BARRIER_BENCH_TUNING, if all have the same and it fits their nodes.
/// Otherwise null, and unless no rank names one, rank 0 is given why. It is also told of an entry
/// that cannot be used.
std::shared_ptr<const TuningFile> agree_on_tuning_file(
    const Communicators& ranks, const std::function<void(const std::string&)>& warn);

}  // namespace barrier_bench::internal
