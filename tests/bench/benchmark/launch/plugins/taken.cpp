#include "barrier_bench/schedule.hpp"

namespace {

const barrier_bench::RegisterSchedule registration({
    .name = "Sense_Reversal",
    .schedule = [](const barrier_bench::Participant&) { return barrier_bench::Schedule{}; },
});

}  // namespace
