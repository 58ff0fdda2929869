#include "drop_in/job.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "drop_in/report.hpp"
#include "drop_in/settings.hpp"
#include "runtime/tuning/tuned.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// Collective. The tuning file that `ranks` agree on, or null if `tuned` is not the barrier in use.
std::shared_ptr<const TuningFile> tuning_file_among(const Communicators& ranks) {
  if (!settings().wanted || !is_tuned(*settings().wanted)) return nullptr;
  return agree_on_tuning_file(ranks, [](const std::string& message) {
    static std::atomic<bool> warned = false;
    if (!warned.exchange(true)) say("warning: " + message);
  });
}

/// Collective. Whether some ranks of `node` outnumber the CPUs of their bindings.
bool share_cpus(MPI_Comm node) {
  std::vector<CpuSet> bindings;
  for (const CpuMask& mask : one_from_each(node, to_mask(binding_from_kernel())))
    bindings.push_back(to_cpus(mask));
  return !crowded_ranks(bindings).empty();
}

}  // namespace

Job::~Job() {
  while (!kept_.empty()) kept_.erase(kept_.begin());
  shared_replacement_.reset();
  engine_.reset();
  ranks_.reset();
  if (end_own_session_) end_own_session_();
}

void Job::connect_world() {
  // MPI_Init does not return before all ranks have called it. If one day it does, the roll call
  // finds a rank missing, and the library keeps the barrier.
  connect([] { return MPI_COMM_WORLD; }, /*all_have_started=*/true);
}

void Job::connect_own_session() {
  Communicator everybody;
  const auto gather = [&]() -> MPI_Comm {
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm all = MPI_COMM_NULL;
    check_mpi(PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session));
    end_own_session_ = [session]() mutable { PMPI_Session_finalize(&session); };
    check_mpi(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
    check_mpi(
        MPI_Comm_create_from_group(group, "barrier-bench", MPI_INFO_NULL, MPI_ERRORS_RETURN, &all));
    MPI_Group_free(&group);
    everybody = Communicator::adopt(all);
    // MPICH 4.0 connects nothing for a single rank, and would crash in our first wait.
    if (size_of(all) == 1) throw Error("without MPI_Init, a job of one rank gets no profile");
    return all;
#else
    throw Error("the drop-in was built without MPI's sessions");
#endif
  };
  connect(gather, /*all_have_started=*/false);
}

void Job::connect(const std::function<MPI_Comm()>& everybody, bool all_have_started) {
  if (ranks_) return;
  ranks_ = agreement_.settle_with(everybody, all_have_started);
  if (!ranks_) return;
  node_is_crowded_ = share_cpus(ranks_->node());
  tuning_file_ = tuning_file_among(*ranks_);
}

bool Job::can_share_replacement(MPI_Comm communicator) const {
  if (!ranks_ || has_had_session_ || size_of(communicator) != size_of(ranks_->all())) return false;
  int threads = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&threads);
  return threads != MPI_THREAD_MULTIPLE;
}

std::shared_ptr<const TuningFile> Job::tuning_file(MPI_Comm ranks) {
  return ranks_ ? tuning_file_ : tuning_file_among(Communicators::borrowing(ranks));
}

std::shared_ptr<const ProgressEngine> Job::engine() {
  const std::lock_guard lock(mutex_);
  if (!engine_) engine_ = std::make_shared<ProgressEngine>();
  made_engine_ = engine_.get();
  return engine_;
}

void Job::keep(Order order, std::shared_ptr<Replacement> replacement) {
  const std::lock_guard lock(mutex_);
  kept_.emplace(order, std::move(replacement));
  ++ever_kept_;
}

std::size_t Job::free_an_unused_replacement(MPI_Comm communicator) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(kept_, [&](const auto& entry) {
    int likeness = MPI_UNEQUAL;
    if (entry.second.use_count() == 1)
      MPI_Comm_compare(entry.second->ranks->all(), communicator, &likeness);
    return likeness != MPI_UNEQUAL;
  });
  auto offered = found == kept_.end() ? decltype(kept_)::node_type() : kept_.extract(found);
  lock.unlock();

  const double name = offered ? offered.key().second : -1;
  std::array extremes{name, -name};
  combine(communicator, extremes);
  if (extremes[0] == -extremes[1]) offered = {};
  lock.lock();
  kept_.insert(std::move(offered));
  return kept_.size();
}

bool within_this_job(MPI_Comm communicator) {
  if (communicator == MPI_COMM_WORLD || !has_world()) return true;
  return std::ranges::count(members_of(communicator, MPI_COMM_WORLD), MPI_UNDEFINED) == 0;
}

bool tolerates_faults() {
  // MPI_T would tell too, but takes Open MPI a good part of a second to start.
  const auto* const open_mpi_flag =
      static_cast<const bool*>(dlsym(RTLD_DEFAULT, "ompi_ftmpi_enabled"));
  if (open_mpi_flag != nullptr) return *open_mpi_flag;
  return std::ranges::any_of(std::array{"MPIR_CVAR_ENABLE_FT", "MPICH_ENABLE_FT"}, [](auto* name) {
    const char* const value = std::getenv(name);
    return value != nullptr &&
           std::ranges::count(split("0 no false off", ' '), normalized(value)) == 0;
  });
}

}  // namespace barrier_bench::internal::drop_in
