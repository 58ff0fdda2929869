// The winners that `barrier-bench tune` has found on one kind of node. docs/reference.md has the
// format.
#pragma once

#include <memory>

#include "runtime/execute/waiting.hpp"
#include "runtime/machine/seating.hpp"

namespace barrier_bench::internal {

/// The team that an entry is for: its ranks, the parts of the machine that they occupy, and their
/// way of waiting.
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
  /// The next fields are stored only for people who read the file: the times back to back and after
  /// a late arrival, ours and the library's.
  std::string placement{};
  double ns = 0;
  double late_ns = 0;
  double library_ns = 0;
  double library_late_ns = 0;

  /// Why `barrier` cannot be used in this process, if so: it may be misspelt, or a plug-in's.
  [[nodiscard]] std::string fault() const;
};

/// The kind of node and MPI library that a file's winners are valid for.
struct NodeKind {
  std::string cpu;
  std::string topology;
  std::string library;

  /// Describes the whole machine, whatever part of it this job has. That takes hwloc milliseconds.
  static NodeKind here();
};

struct TuningFile {
  std::string path;
  NodeKind kind;
  std::vector<TuningEntry> entries{};

  /// Both throw an Error that gives the cause, without the file's name.
  static TuningFile read(const std::string& path);
  /// Throws unless the file was made for this processor, topology and MPI library.
  void require_for(const NodeKind& node) const;
  [[nodiscard]] std::string as_json() const;

  /// The winners for teams that are like `key`, the most alike first.
  [[nodiscard]] std::vector<std::string> barriers_for(const TuningKey& key) const;
};

/// Collective. Returns the file that BARRIER_BENCH_TUNING names, if all ranks have the same one and
/// it fits their nodes. Otherwise it returns null. `warn` is called on rank 0 if a named file, or
/// one of its entries, cannot be used.
std::shared_ptr<const TuningFile> agree_on_tuning_file(
    const Communicators& ranks, const std::function<void(const std::string&)>& warn);

}  // namespace barrier_bench::internal
