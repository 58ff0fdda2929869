#include "measure/order.hpp"

#include "runtime/mpi.hpp"

namespace barrier_bench {
namespace {

constexpr int reply_tag = 2;

}  // namespace

void send_reply(MPI_Comm world, const Reply& reply) {
  for (const std::string& part : {to_bytes(std::vector{reply.figures}), reply.fault,
                                  to_bytes(reply.stamps), to_bytes(reply.pvar_values)}) {
    send(world, 0, reply_tag, part);
  }
}

Reply receive_reply(MPI_Comm world, int sender) {
  const auto next = [&] { return receive(world, sender, reply_tag); };
  return {from_bytes<Reply::Figures>(next()).front(), next(), from_bytes<std::int64_t>(next()),
          from_bytes<double>(next())};
}

}  // namespace barrier_bench
