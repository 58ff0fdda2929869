// Google Benchmark's part of a result file: `context`, and the rows of `benchmarks`.
#pragma once

#include "benchmark/report/json.hpp"

namespace barrier_bench::internal {

struct CaseResult;

/// The samples in the order in which they were taken, and then each case's aggregates or its error.
Json google_document(const Results& results);

/// A case in one row with that library's fields, for CSV.
Json google_fields(const CaseResult& result);

}  // namespace barrier_bench::internal
