// Takes the place of the model's tests, so that their absence is counted. It has the name of one of
// them, so that a build with Relacy makes up for the skip.
#include <gtest/gtest.h>

TEST(Model, CatchesAComparisonThatIgnoresTheWrapAround) { GTEST_SKIP() << "needs Relacy"; }
