// What to tell a user who typed a word that we do not know.
#pragma once

#include <string>
#include <vector>

namespace barrier_bench::internal {

/// The one of `names` that takes the fewest edits to reach.
std::string nearest_to(const std::string& word, const std::vector<std::string>& names);

/// Throws Error with our equivalent if `word` is an option of osu_barrier or of IMB.
void refuse_option_of_other_benchmark(const std::string& word);

}  // namespace barrier_bench::internal
