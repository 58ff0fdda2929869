#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/pch/common.hpp"
