#include "runtime/machine/mpi.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <numeric>
#include <thread>

#include "support/text.hpp"

barrier_bench::Error barrier_bench::Error::from_mpi(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return Error(fmt::format("MPI reports: {}", text.data()));
}

namespace barrier_bench::internal {

constexpr std::string_view our_name = "barrier-bench";

void make_ours(MPI_Comm communicator) {
  MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
  MPI_Comm_set_name(communicator, std::string(our_name).c_str());
}

bool is_ours(MPI_Comm communicator) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  check_mpi(PMPI_Comm_get_name(communicator, name.data(), &length));
  return name.data() == our_name;
}

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  check_mpi(MPI_Comm_rank(communicator, &rank));
  return rank;
}

int size_of(MPI_Comm communicator) {
  int size = 0;
  check_mpi(MPI_Comm_size(communicator, &size));
  return size;
}

bool is_inter(MPI_Comm communicator) {
  int inter = 0;
  check_mpi(MPI_Comm_test_inter(communicator, &inter));
  return inter != 0;
}

bool is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

bool has_world() {
  int initialized = 0;
  MPI_Initialized(&initialized);
  return initialized != 0 && !is_finalized();
}

std::vector<int> members_of(MPI_Comm communicator, MPI_Comm whole) {
  MPI_Group everybody = MPI_GROUP_NULL;
  check_mpi(MPI_Comm_group(whole, &everybody));
  std::vector<int> members;
  const auto append = [&](decltype(&MPI_Comm_group) group_of) {
    MPI_Group group = MPI_GROUP_NULL;
    int size = 0;
    check_mpi(group_of(communicator, &group));
    MPI_Group_size(group, &size);
    std::vector<int> own(size);
    std::iota(own.begin(), own.end(), 0);
    std::vector<int> translated = own;
    if (group != everybody)
      MPI_Group_translate_ranks(group, size, own.data(), everybody, translated.data());
    MPI_Group_free(&group);
    members.insert(members.end(), translated.begin(), translated.end());
  };
  append(MPI_Comm_group);
  if (is_inter(communicator)) append(MPI_Comm_remote_group);
  MPI_Group_free(&everybody);
  return members;
}

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
  if (handle_ != MPI_COMM_NULL) make_ours(handle_);
}

Communicator& Communicator::operator=(Communicator&& other) noexcept {
  std::swap(handle_, other.handle_);
  return *this;
}

Communicator::~Communicator() {
  if (handle_ != MPI_COMM_NULL && !is_finalized()) MPI_Comm_free(&handle_);
}

Communicator Communicator::duplicate(MPI_Comm parent) {
  MPI_Comm handle = MPI_COMM_NULL;
  run_nonblocking([&](MPI_Request* request) { return MPI_Comm_idup(parent, &handle, request); });
  return Communicator(handle);
}

Communicator Communicator::node_of(MPI_Comm parent) {
  MPI_Comm handle = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &handle));
  return Communicator(handle);
}

Communicator Communicator::split(MPI_Comm parent, int colour) {
  MPI_Comm handle = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(parent, colour, 0, &handle));
  return Communicator(handle);
}

Communicator Communicator::like(MPI_Comm other, MPI_Comm parent, int tag) {
  MPI_Group group = MPI_GROUP_NULL;
  check_mpi(MPI_Comm_group(other, &group));
  return of_group(group, parent, tag);
}

Communicator Communicator::of_ranks(const std::vector<int>& ranks, MPI_Comm parent, int tag) {
  MPI_Group everybody = MPI_GROUP_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  check_mpi(MPI_Comm_group(parent, &everybody));
  MPI_Group_incl(everybody, static_cast<int>(ranks.size()), ranks.data(), &group);
  MPI_Group_free(&everybody);
  return of_group(group, parent, tag);
}

Communicator Communicator::of_group(MPI_Group group, MPI_Comm parent, int tag) {
  MPI_Comm handle = MPI_COMM_NULL;
  const int code = MPI_Comm_create_group(parent, group, tag, &handle);
  MPI_Group_free(&group);
  check_mpi(code);
  return Communicator(handle);
}

void synchronize(MPI_Comm communicator) {
  run_collective(communicator, PMPI_Barrier, PMPI_Ibarrier);
}

void combine(MPI_Comm communicator, std::span<double> values, MPI_Op operation) {
  run_collective(communicator, PMPI_Allreduce, PMPI_Iallreduce, MPI_IN_PLACE, values.data(),
                 static_cast<int>(values.size()), MPI_DOUBLE, operation);
}

double combined(MPI_Comm communicator, double mine, MPI_Op operation) {
  combine(communicator, {&mine, 1}, operation);
  return mine;
}

std::vector<std::string> gather_on(int root, MPI_Comm communicator, const std::string& mine) {
  const auto length = static_cast<int>(mine.size());
  std::vector<int> lengths(rank_in(communicator) == root ? size_of(communicator) : 0);
  run_collective(communicator, PMPI_Gather, PMPI_Igather, &length, 1, MPI_INT, lengths.data(), 1,
                 MPI_INT, root);
  std::vector<int> starts(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  std::string all(starts.back(), '\0');
  run_collective(communicator, PMPI_Gatherv, PMPI_Igatherv, mine.data(), length, MPI_BYTE,
                 all.data(), lengths.data(), starts.data(), MPI_BYTE, root);
  std::vector<std::string> parts(lengths.size());
  for (std::size_t rank = 0; rank < parts.size(); ++rank)
    parts[rank] = all.substr(starts[rank], lengths[rank]);
  return parts;
}

std::optional<Remark> first_remark(MPI_Comm communicator, std::string mine) {
  // The two fields are laid out as MPI_2INT, so that MPI_MINLOC brings the length along with the
  // least rank.
  struct {
    int rank;
    int length;
  } first{mine.empty() ? INT_MAX : rank_in(communicator), static_cast<int>(mine.size())};
  run_collective(communicator, PMPI_Allreduce, PMPI_Iallreduce, MPI_IN_PLACE, &first, 1, MPI_2INT,
                 MPI_MINLOC);
  if (first.rank == INT_MAX) return std::nullopt;
  mine.resize(first.length);
  run_collective(communicator, PMPI_Bcast, PMPI_Ibcast, mine.data(), first.length, MPI_BYTE,
                 first.rank);
  return Remark{first.rank, std::move(mine)};
}

void require_same(MPI_Comm communicator, std::string_view what, const std::string& mine) {
  const std::string quoted = "'" + mine + "'";
  const std::string first = first_remark(communicator, quoted).value().text;
  const auto other = first_remark(communicator, quoted == first ? "" : quoted);
  if (!other) return;
  throw Error(
      fmt::format("ranks 0 and {} have different {}: {:.200} and {:.200}. Give all ranks the same",
                  other->rank, what, first, other->text));
}

void send(MPI_Comm communicator, int receiver, int tag, const std::string& bytes) {
  run_nonblocking([&](MPI_Request* request) {
    return MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, receiver, tag,
                     communicator, request);
  });
}

std::string receive(MPI_Comm communicator, int sender, int tag) {
  MPI_Status status;
  for (int found = 0;; std::this_thread::yield()) {
    check_mpi(MPI_Iprobe(sender, tag, communicator, &found, &status));
    if (found != 0) break;
  }
  int length = 0;
  check_mpi(MPI_Get_count(&status, MPI_BYTE, &length));
  std::string bytes(length, '\0');
  run_nonblocking([&](MPI_Request* request) {
    return MPI_Irecv(bytes.data(), length, MPI_BYTE, status.MPI_SOURCE, tag, communicator, request);
  });
  return bytes;
}

int probe(MPI_Comm communicator, int sender, int tag) {
  int found = 0;
  MPI_Status status;
  check_mpi(MPI_Iprobe(sender, tag, communicator, &found, &status));
  return found != 0 ? status.MPI_SOURCE : MPI_PROC_NULL;
}

void together(MPI_Comm communicator, const std::function<void()>& step) {
  const auto failure = first_remark(communicator, failure_of(step));
  if (!failure) return;
  if (failure->rank == 0) throw Error(failure->text);
  throw Error(fmt::format("on rank {}, though not on rank 0: {}", failure->rank, failure->text));
}

}  // namespace barrier_bench::internal
