// What is known of one MPI library. The base class is a library of which nothing is known.
#pragma once

#include <memory>

#include "benchmark/mpi_library/identity.hpp"
#include "benchmark/mpi_library/tool_interface.hpp"
#include "support/registry.hpp"

namespace barrier_bench::internal {

struct Situation {
  int ranks;
  int nodes;
};

struct Statement {
  /// Seen in this run, or else known from that version's source.
  bool observed;
  std::string text;
};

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
  /// Why it cannot be measured here, and what would allow it.
  std::string obstacle{};
  /// The source says that MPI_Barrier does just this already, so any gain over it is noise.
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
  /// Along a binomial tree, from rank 0.
  bool then_broadcast = false;
};

struct RulesFile {
  std::string text;
  /// Those that make the library read it.
  std::vector<Setting> settings;
  /// The variable that names it. The library reads one file only, so ours would displace a site's.
  std::string variable;
};

class Dialect {
 public:
  Dialect(const ToolInterface& tools, Identity identity)
      : tools_(tools), identity_(std::move(identity)) {}
  virtual ~Dialect() = default;

  [[nodiscard]] const Identity& identity() const { return identity_; }

  [[nodiscard]] virtual bool bears_on_barriers(std::string_view control) const;
  /// The values that a control variable takes, by name.
  [[nodiscard]] virtual std::vector<EnumItem> choices(const ControlVariable& control) const {
    return control.items;
  }
  /// The same names in every situation.
  [[nodiscard]] virtual std::vector<Variant> variants(const Situation& /*situation*/) const {
    return {};
  }
  [[nodiscard]] virtual std::vector<Statement> describe(const Situation& situation) const;
  /// On one node, and only if it sends nothing but messages.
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
  /// To be kept at `path`, if the library takes a variant for each size of communicator. Each holds
  /// up to the next size that is given, and nothing stands for the default. Nothing if a site's
  /// rules are in force.
  [[nodiscard]] virtual std::optional<RulesFile> rules_file(
      const std::map<int, std::optional<Variant>>& /*by_ranks*/,
      const std::string& /*path*/) const {
    return std::nullopt;
  }

  /// An extended regular expression for a line that only this version's `mpiexec --version` prints.
  [[nodiscard]] virtual std::string launcher_version_line() const { return {}; }

  /// Whether a performance variable keeps a running count with an element for each world rank.
  [[nodiscard]] virtual bool counts_per_peer(std::string_view /*pvar*/) const { return false; }
  /// The one that counts the messages really sent, if any.
  [[nodiscard]] virtual std::string message_counter() const { return {}; }
  [[nodiscard]] virtual std::string how_to_get_pvars() const;

  /// A control variable's current value, by name where it has one; empty if there is none.
  [[nodiscard]] std::string current(std::string_view control) const;

 protected:
  [[nodiscard]] const ToolInterface& tools() const { return tools_; }

 private:
  const ToolInterface& tools_;
  Identity identity_;
};

/// A library's file registers one. It returns null unless `version_text` is that library's.
using Recognizer = std::unique_ptr<Dialect> (*)(const ToolInterface&,
                                                const std::string& version_text);

}  // namespace barrier_bench::internal
