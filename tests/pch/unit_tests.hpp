#include <gtest/gtest.h>

#include "runtime/pch/common.hpp"
