// Counts what the drop-in costs until the second barrier is over: the bytes of the heap that stay
// in use, the collectives that it calls, and the bytes that they bring. It prints the most of any
// rank.
#include <dlfcn.h>
#include <malloc.h>

#include <atomic>
#include <new>

#include "program.hpp"

namespace {

std::atomic<long> heap_bytes = 0;
long calls = 0;
long received_bytes = 0;

long bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  return long{count} * size;
}

template <auto function, class... Arguments>
int counted(const char* name, long bytes, Arguments... arguments) {
  ++calls;
  received_bytes += bytes;
  return reinterpret_cast<decltype(function)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// The libraries are written in C, so all that is counted here is the drop-in's.
void* operator new(std::size_t bytes) {
  void* const memory = std::malloc(bytes);
  heap_bytes += static_cast<long>(malloc_usable_size(memory));
  return memory;
}
void operator delete(void* memory) noexcept {
  heap_bytes -= static_cast<long>(malloc_usable_size(memory));
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

#define COUNTED(name, bytes, ...) return counted<name>(#name, bytes, __VA_ARGS__)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int PMPI_Allgather(const void* in, int sent, MPI_Datatype from, void* out, int count,
                   MPI_Datatype type, MPI_Comm all) {
  COUNTED(PMPI_Allgather, size_of(all) * bytes_of(count, type), in, sent, from, out, count, type,
          all);
}
int PMPI_Iallgather(const void* in, int sent, MPI_Datatype from, void* out, int count,
                    MPI_Datatype type, MPI_Comm all, MPI_Request* request) {
  COUNTED(PMPI_Iallgather, size_of(all) * bytes_of(count, type), in, sent, from, out, count, type,
          all, request);
}
int PMPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm all) {
  COUNTED(PMPI_Allreduce, bytes_of(count, type), in, out, count, type, operation, all);
}
int PMPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                    MPI_Comm all, MPI_Request* request) {
  COUNTED(PMPI_Iallreduce, bytes_of(count, type), in, out, count, type, operation, all, request);
}
int PMPI_Ibcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm all,
                MPI_Request* request) {
  COUNTED(PMPI_Ibcast, bytes_of(count, type), data, count, type, root, all, request);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main() {
  MPI_Init(nullptr, nullptr);
  barriers(MPI_COMM_WORLD, 2);
  std::array<long, 3> costs{heap_bytes, calls, received_bytes};
  MPI_Reduce(rank_in() == 0 ? MPI_IN_PLACE : costs.data(), costs.data(), 3, MPI_LONG, MPI_MAX, 0,
             MPI_COMM_WORLD);
  if (rank_in() == 0) std::printf("%ld %ld %ld\n", costs[0], costs[1], costs[2]);
  MPI_Finalize();
}
