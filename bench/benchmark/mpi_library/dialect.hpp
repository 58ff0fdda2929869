// What is known of one MPI library. The base class is a library of which nothing is known.
#pragma once

#include <memory>

#include "benchmark/mpi_library/identity.hpp"
#include "benchmark/mpi_library/tool_interface.hpp"
#include "support/registry.hpp"

namespace barrier_bench::internal {

/// The size of a communicator, on which a library's choice depends.
struct Situation {
  int ranks;
  int nodes;
};

/// One sentence about what the library's barrier does.
struct Statement {
  /// True if the fact was seen in this run, and false if it is known from that version's source.
  bool observed;
  std::string text;
};

/// A value for one of the library's MPI_T control variables.
struct Setting {
  std::string variable;
  int value;
  /// How a user would set it.
  std::string environment_name;
  std::string environment_value;
};

/// One of the library's own barrier algorithms.
struct Variant {
  std::string name;
  std::vector<Setting> settings;
  /// Why the variant cannot be measured here, and what would allow it.
  std::string obstacle{};
  /// By the library's source, MPI_Barrier runs this variant already, so any gain from it is noise.
  bool is_default = false;
  /// Variables would force it on larger communicators too, where it fails.
  bool is_only_for_two_ranks = false;
};

/// A barrier of the library's that only a setting at launch can switch on.
struct Suggestion {
  std::string name;
  std::string what_it_is;
  Setting setting;
};

/// MPI_Barrier's messages, as a schedule of the catalogue.
struct KnownSchedule {
  std::string algorithm;
  /// Whether a broadcast from rank 0 follows, along a binomial tree.
  bool then_broadcast = false;
};

/// A file in the library's own format that selects a barrier for each communicator size.
struct RulesFile {
  std::string text;
  /// The settings that make the library read the file.
  std::vector<Setting> settings;
  /// The variable that names the file. The library reads one file only, so ours would displace a
  /// site's.
  std::string variable;
};

class Dialect {
 public:
  Dialect(const ToolInterface& tools, LibraryIdentity identity)
      : tools_(tools), identity_(std::move(identity)) {}
  virtual ~Dialect() = default;

  [[nodiscard]] const LibraryIdentity& identity() const { return identity_; }

  [[nodiscard]] virtual bool bears_on_barriers(std::string_view control) const;
  /// The values that a control variable takes, by name.
  [[nodiscard]] virtual std::vector<EnumItem> choices(const ControlVariable& control) const {
    return control.items;
  }
  /// The library's own barrier algorithms. Their names are the same in every situation.
  [[nodiscard]] virtual std::vector<Variant> variants(const Situation& /*situation*/) const {
    return {};
  }
  [[nodiscard]] virtual std::vector<Statement> describe(const Situation& situation) const;
  /// The schedule of MPI_Barrier on one node, if it is known to send nothing but messages.
  [[nodiscard]] virtual std::optional<KnownSchedule> schedule(int /*ranks*/) const {
    return std::nullopt;
  }
  /// Settings of the user's that cannot do what they seem meant to.
  [[nodiscard]] virtual std::vector<std::string> futile_settings(
      const Situation& /*situation*/) const {
    return {};
  }
  [[nodiscard]] virtual std::vector<Suggestion> suggestions(const Situation& /*situation*/) const {
    return {};
  }
  /// A file, to be kept at `path`, that picks a variant for each size of communicator. Each entry
  /// of `by_ranks` holds up to the next, and an empty one means the default. Returns nothing if the
  /// library takes no such file, or a site's rules are in force.
  [[nodiscard]] virtual std::optional<RulesFile> rules_file(
      const std::map<int, std::optional<Variant>>& /*by_ranks*/,
      const std::string& /*path*/) const {
    return std::nullopt;
  }

  /// An extended regular expression for a line that only this version's `mpiexec --version` prints.
  [[nodiscard]] virtual std::string launcher_version_line() const { return {}; }

  /// Whether a performance variable keeps a running count with an element for each world rank.
  [[nodiscard]] virtual bool counts_per_peer(std::string_view /*pvar*/) const { return false; }
  /// The name of the performance variable that counts the messages really sent, if there is one.
  [[nodiscard]] virtual std::string message_counter() const { return {}; }
  [[nodiscard]] virtual std::string how_to_get_pvars() const;

  /// A control variable's current value, by name where it has one; empty if there is none.
  [[nodiscard]] std::string current(std::string_view control) const;

 protected:
  [[nodiscard]] const ToolInterface& tools() const { return tools_; }

 private:
  const ToolInterface& tools_;
  LibraryIdentity identity_;
};

/// A library's file registers one. It returns null unless `version_text` is that library's.
using Recognizer = std::unique_ptr<Dialect> (*)(const ToolInterface&,
                                                const std::string& version_text);

}  // namespace barrier_bench::internal
