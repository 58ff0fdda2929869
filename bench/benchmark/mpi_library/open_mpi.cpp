// Open MPI 4.1 and 5.0. What is said here was read in these of its files, under ompi/mca/coll/:
//
// tuned/coll_tuned_decision_fixed.c, base/coll_base_barrier.c
//   The algorithm goes by the count of ranks, and all send zero-byte messages.
// tuned/coll_tuned_decision_dynamic.c
//   A rules file beats a forced algorithm in 4.1, and gives way to it from 5.0. Both act only on
//   communicators that are made afterwards.
// han/coll_han_module.c
//   han declines communicators inside one node.
//
// The components xhc and acoll are from the branch for 6.0, and were read but not run.
#include <fmt/format.h>

#include <array>
#include <climits>

#include "benchmark/mpi_library/dialect.hpp"

namespace barrier_bench::internal {
namespace {

constexpr const char* algorithm = "coll_tuned_barrier_algorithm";
constexpr const char* dynamic_rules = "coll_tuned_use_dynamic_rules";
constexpr const char* rules_filename = "coll_tuned_dynamic_rules_filename";

Setting setting(const std::string& variable, int value, std::string text) {
  return {variable, value, "OMPI_MCA_" + variable, std::move(text)};
}

/// The algorithm that the tuned component picks by itself.
std::string fixed_decision(int ranks) {
  constexpr std::array<std::pair<int, const char*>, 7> below{{{4, "recursive_doubling"},
                                                              {8, "linear"},
                                                              {64, "recursive_doubling"},
                                                              {256, "bruck"},
                                                              {512, "tree"},
                                                              {1024, "bruck"},
                                                              {4096, "tree"}}};
  for (const auto& [limit, name] : below) {
    if (ranks < limit) return name;
  }
  return "bruck";
}

class OpenMpi final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] bool bears_on_barriers(std::string_view control) const override {
    return control == "coll" || control == algorithm || control == dynamic_rules ||
           control == rules_filename || control == "mpi_yield_when_idle" ||
           (control.starts_with("coll_") && control.ends_with("_priority"));
  }

  /// A communicator takes its algorithm when it is made, so a variant needs a new one.
  [[nodiscard]] std::vector<Variant> variants(const Situation& situation) const override {
    const ControlVariable* const control = tools().control(algorithm);
    if (control == nullptr) return {};
    std::vector<Variant> all;
    for (const auto& [name, value] : control->items) {
      if (value == 0) continue;
      Variant& variant = all.emplace_back(
          Variant{name, {setting(dynamic_rules, 1, "1"), setting(algorithm, value, name)}});
      variant.is_default = !rules_file_decides() && name == tuned_choice(situation.ranks);
      variant.is_only_for_two_ranks = name == "two_proc";
      if (const std::string rival = outranking_component(situation); !rival.empty()) {
        variant.obstacle = fmt::format(
            "the component {0} takes MPI_Barrier before tuned; set OMPI_MCA_coll=^{0}", rival);
      } else if (!current(rules_filename).empty() && !forcing_beats_rules()) {
        variant.obstacle =
            fmt::format("a rules file would overrule it; unset OMPI_MCA_{}", rules_filename);
      } else if (variant.is_only_for_two_ranks && situation.ranks > 2) {
        variant.obstacle = "it fails above 2 ranks; add --ranks 2";
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<Statement> describe(const Situation& situation) const override {
    if (!identity().version_within(401, 500)) return Dialect::describe(situation);
    if (situation.ranks == 1) return {{false, "With one rank, MPI_Barrier signals nobody."}};
    if (tools().control(algorithm) == nullptr) {
      return {{true, "The tuned component is not loaded, so another one runs MPI_Barrier."}};
    }
    if (const std::string rival = outranking_component(situation); !rival.empty()) {
      return {{true, fmt::format("The component {} has a higher priority than tuned.", rival)},
              {false, "That component runs MPI_Barrier, unless it declines the communicator."}};
    }
    if (rules_file_decides()) {
      return {{true, fmt::format(
                         "The rules in {} choose the algorithm, if they have one for the barrier.",
                         current(rules_filename))}};
    }
    return {{true, "The control variables leave MPI_Barrier to the tuned component."},
            {false, fmt::format("At {} ranks it runs its {} algorithm, over zero-byte messages.",
                                situation.ranks, tuned_choice(situation.ranks))}};
  }

  [[nodiscard]] std::optional<KnownSchedule> schedule(int ranks) const override {
    if (!identity().version_within(401, 500) || tools().control(algorithm) == nullptr ||
        !outranking_component({ranks, 1}).empty() || rules_file_decides())
      return std::nullopt;
    const std::map<std::string, std::string> ours{{"linear", "linear"},
                                                  {"recursive_doubling", "recursive-doubling"},
                                                  {"bruck", "dissemination"},
                                                  {"tree", "tournament"}};
    const auto found = ours.find(tuned_choice(ranks));
    return found == ours.end() ? std::nullopt : std::optional(KnownSchedule{found->second});
  }

  [[nodiscard]] std::vector<std::string> futile_settings(
      const Situation& /*situation*/) const override {
    std::vector<std::string> messages;
    if (rules_are_dynamic()) return messages;
    for (const ControlVariable& control : tools().controls()) {
      const bool forces = control.name.starts_with("coll_tuned_") &&
                          control.name.ends_with("_algorithm") && control.read().value_or(0) != 0;
      if (!forces && (control.name != rules_filename || control.read_text().empty())) continue;
      messages.push_back(fmt::format("{}={} has no effect until OMPI_MCA_{}=1 is set as well",
                                     control.name, current(control.name), dynamic_rules));
    }
    return messages;
  }

  [[nodiscard]] std::vector<Suggestion> suggestions(const Situation& situation) const override {
    constexpr int above_all = 100;
    std::vector<Suggestion> found;
    for (const std::string component : {"sm", "xhc", "acoll"}) {
      const std::string priority = "coll_" + component + "_priority";
      if (!tools().value(priority) || !has_barrier(component, situation) ||
          outranking_component(situation) == component)
        continue;
      found.push_back(
          {"coll/" + component,
           "a barrier in shared memory, which is off until its priority is raised at launch",
           setting(priority, above_all, std::to_string(above_all))});
    }
    return found;
  }

  [[nodiscard]] std::optional<RulesFile> rules_file(
      const std::map<int, std::optional<Variant>>& by_ranks,
      const std::string& path) const override {
    constexpr int barrier_collective = 6;
    if (!current(rules_filename).empty()) return std::nullopt;
    // The algorithms, by the size from which each holds. Where nothing has won, all stays as it
    // was.
    const int as_it_was = is_forced() ? tools().value(algorithm).value_or(0) : 0;
    std::map<int, int> algorithms{{1, as_it_was}};
    for (const auto& [ranks, variant] : by_ranks) {
      algorithms[ranks] = variant ? variant->settings.back().value : as_it_was;
      const bool ends =
          ranks == by_ranks.rbegin()->first || (variant && variant->is_only_for_two_ranks);
      if (ends) algorithms[ranks + 1] = as_it_was;
    }
    std::string text =
        fmt::format("1 # collective\n{} # the barrier\n{} # sizes of communicators\n",
                    barrier_collective, algorithms.size());
    for (const auto& [ranks, number] : algorithms)
      text += fmt::format("{} # ranks or more\n1\n0 {} 0 0\n", ranks, number);
    const Setting file = setting(rules_filename, 0, path);
    // From 5.0, a forced algorithm would beat the rules.
    return RulesFile{text,
                     {setting(dynamic_rules, 1, "1"), setting(algorithm, 0, "0"), file},
                     file.environment_name};
  }

  [[nodiscard]] std::string launcher_version_line() const override {
    return fmt::format("[(](Open MPI|OpenRTE)[)] {}$", identity().version);
  }

  /// The monitoring variables have the class `size`, but they are counters.
  [[nodiscard]] bool counts_per_peer(std::string_view pvar) const override {
    return pvar.find("_monitoring_messages_") != std::string_view::npos;
  }
  /// The counter of coll_monitoring would not do: it books every barrier as all-to-all.
  [[nodiscard]] std::string message_counter() const override {
    return "pml_monitoring_messages_count";
  }
  [[nodiscard]] std::string how_to_get_pvars() const override {
    return "start with --mca pml ob1,monitoring --mca pml_monitoring_enable 1 to count messages";
  }

 private:
  [[nodiscard]] bool rules_are_dynamic() const { return tools().value(dynamic_rules) == 1; }

  [[nodiscard]] bool is_forced() const {
    return rules_are_dynamic() && tools().value(algorithm).value_or(0) != 0;
  }
  [[nodiscard]] bool forcing_beats_rules() const { return !identity().version_within(0, 499); }
  [[nodiscard]] bool rules_file_decides() const {
    return rules_are_dynamic() && !current(rules_filename).empty() &&
           !(is_forced() && forcing_beats_rules());
  }

  [[nodiscard]] std::string tuned_choice(int ranks) const {
    return is_forced() ? current(algorithm) : fixed_decision(ranks);
  }

  [[nodiscard]] int value_of(std::string_view component, std::string_view key,
                             int otherwise) const {
    return tools().value(fmt::format("coll_{}_{}", component, key)).value_or(otherwise);
  }

  [[nodiscard]] bool has_barrier(std::string_view component, const Situation& situation) const {
    if (component == "sm" || component == "xhc") return situation.nodes == 1 && situation.ranks > 1;
    if (component == "han") return situation.nodes > 1;
    return value_of(component, "enable", 1) != 0 &&
           situation.ranks >= value_of(component, "comm_size_thresh", 2);
  }

  /// The component with the highest priority above tuned's, among those that have a barrier for
  /// these ranks.
  [[nodiscard]] std::string outranking_component(const Situation& situation) const {
    std::string rival;
    int highest = value_of("tuned", "priority", 0);
    for (const char* const component : {"hcoll", "ucc", "han", "sm", "xhc", "acoll", "basic"}) {
      const int priority = value_of(component, "priority", INT_MIN);
      if (priority > highest && has_barrier(component, situation))
        std::tie(rival, highest) = std::pair(component, priority);
    }
    return rival;
  }
};

std::unique_ptr<Dialect> recognize_open_mpi(const ToolInterface& tools,
                                            const std::string& version_text) {
  constexpr std::string_view prefix = "Open MPI v";
  if (!version_text.starts_with(prefix)) return nullptr;
  const std::string version =
      version_text.substr(prefix.size(), version_text.find(',') - prefix.size());
  const ControlVariable* const layer = tools.control("pml");
  const std::string device = layer == nullptr ? "" : layer->read_text();
  return std::make_unique<OpenMpi>(
      tools,
      LibraryIdentity{"Open MPI", version, device.empty() ? "" : "pml " + device, version_text});
}

const Register<Recognizer> open_mpi_recognizer(recognize_open_mpi);

}  // namespace
}  // namespace barrier_bench::internal
