#include "runtime/catalogue/algorithm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/catalogue/parameters.hpp"
#include "runtime/execute/executors.hpp"
#include "runtime/limits.hpp"
#include "runtime/machine/locality.hpp"
#include "support/files.hpp"
#include "support/parsed_name.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// In the order of Transport.
constexpr std::array transport_names{"shm", "mpi", "rma", "threads"};

}  // namespace

std::string_view to_string(Transport transport) {
  return transport_names.at(static_cast<std::size_t>(transport));
}

Transport parse_transport(std::string_view name) {
  return static_cast<Transport>(
      index_of_name("transport", name, {transport_names.begin(), transport_names.end()}));
}

bool Algorithm::is_plugin() const {
  static const char here = 0;
  return !plugin.file.empty() || library_at(registration) != library_at(&here);
}

std::vector<Transport> Algorithm::transports() const {
  return schedule && !baseline ? std::vector{Transport::shm, Transport::mpi, Transport::rma}
                               : std::vector{transport};
}

std::vector<Parameter> Algorithm::shm_parameters() const {
  if (schedule)
    return {padding_parameter(), poll_parameter(), flags_parameter(), fence_parameter()};
  if (prepare || baseline || transport != Transport::shm) return {};
  return {padding_parameter(), poll_parameter()};
}

std::vector<Parameter> Algorithm::parameters_on(Transport over) const {
  std::vector<Parameter> declared = parameters;
  if (over == Transport::shm) std::ranges::move(shm_parameters(), std::back_inserter(declared));
  return declared;
}

std::string_view Algorithm::unfit_for_programs() const {
  if (transport == Transport::threads) return "is for threads, not ranks";
  if (!guaranteed) return "need not be a barrier";
  return baseline && transport == Transport::shm ? "cannot keep MPI progressing" : "";
}

std::string AlgorithmSpec::name() const {
  ParsedName parsed{algorithm->name, {}};
  for (const auto& [key, value] : given) parsed.values[key] = to_string(value);
  return to_string(parsed);
}

std::string AlgorithmSpec::full_name() const {
  return fmt::format("{}/{}", name(), to_string(transport()));
}

Transport AlgorithmSpec::transport() const {
  return given_transport.value_or(algorithm->transports().front());
}

bool AlgorithmSpec::runs_on(Transport over) const {
  const Parameters known = AlgorithmSpec{algorithm}.resolved(over);
  return std::ranges::count(algorithm->transports(), over) > 0 &&
         std::ranges::all_of(given, [&](const auto& entry) { return known.contains(entry.first); });
}

Parameters AlgorithmSpec::resolved(Transport over) const {
  Parameters values = given;
  for (const Parameter& parameter : algorithm->parameters_on(over))
    values.emplace(parameter.name, parameter.default_value);
  return values;
}

Parameters AlgorithmSpec::resolved(Transport over, const Locality& locality) const {
  AlgorithmSpec fitted = *this;
  if (over == Transport::shm && !algorithm->shm_parameters().empty())
    fitted.given.emplace(padding_parameter().name, default_padding(locality));
  return fitted.resolved(over);
}

void AlgorithmSpec::require_available(Form form) const {
  if (form == Form::split && algorithm->form != Form::split)
    throw Error(name() + " has no split form");
  if (!algorithm->unavailable.empty()) throw Error(algorithm->unavailable);
}

TeamSchedule AlgorithmSpec::schedule_on(const Locality& locality) const {
  return schedule_all_ranks(algorithm->schedule,
                            {0, ranks_in(locality), locality, resolved(Transport::shm, locality)});
}

SharedWords AlgorithmSpec::words_on(const Locality& locality) const {
  const Parameters parameters = resolved(Transport::shm, locality);
  const auto padding = static_cast<std::size_t>(Spacing::of(parameters, locality).padding);
  SharedWords words{std::vector<int>(ranks_in(locality))};
  for (Participant owner{0, ranks_in(locality), locality, parameters}; owner.rank < owner.size;
       ++owner.rank) {
    int& count = words.per_rank[owner.rank];
    if (algorithm->words) count = algorithm->words(owner);
    // A rank that asks for no bytes still gets a word, so that Team::memory() has an address.
    if (algorithm->bytes) count = static_cast<int>(algorithm->bytes(owner) / padding) + 1;
    if (count >= 0 && count <= most_words_per_rank) continue;
    throw Error(fmt::format("rank {} asks for {} shared words; the limit is {}", owner.rank, count,
                            most_words_per_rank));
  }
  return words;
}

std::unique_ptr<PreparedBarrier> AlgorithmSpec::prepare(int rank, const Locality& locality) const {
  require_available(Form::whole);
  const bool shm = transport() == Transport::shm;
  const Parameters parameters = resolved(transport(), locality);
  const Participant self{rank, ranks_in(locality), locality, parameters};
  if (algorithm->prepare) return algorithm->prepare(self);
  if (!algorithm->schedule)
    return prepare_on_words(self, shm ? words_on(locality) : SharedWords{}, algorithm->make);

  const TeamSchedule schedule = schedule_on(locality);
  const Proof proof = prove(schedule);
  if (shm)
    return shm_executor(self, wire(schedule, proof, flags_in(parameters)),
                        fences_only_stores(parameters));
  if (transport() == Transport::rma) return rma_executor(self, wire(schedule, proof));
  return mpi_executor(schedule[rank]);
}

}  // namespace barrier_bench::internal
