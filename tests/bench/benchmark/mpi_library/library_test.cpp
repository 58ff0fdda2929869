#include "benchmark/mpi_library/library.hpp"

#include "bench/benchmark/made_up.hpp"
#include "benchmark/analysis/findings.hpp"
#include "benchmark/mpi_library/pvars.hpp"
#include "fake_mpi_t.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

fake::Mpi mpich(const std::string& version, const std::string& line_break) {
  return {"MPICH Version:\t" + version + "\nMPICH Device:\tch4:ucx\n",
          {{"MPIR_CVAR_BARRIER_INTRA_ALGORITHM",
            {0},
            "Picks an algorithm" + line_break + "auto - By a rule (see FILE)" + line_break +
                "nb   - A nonblocking algorithm" + line_break + "k_dissemination - Another"},
           {"MPIR_CVAR_BARRIER_DEVICE_COLLECTIVE", {1}}}};
}

fake::Mpi open_mpi_with_fixed_rules() {
  return {"Open MPI v4.1.4, package: x",
          {{.name = "coll_tuned_use_dynamic_rules", .values = {0}, .read_only = true},
           {.name = "coll_tuned_barrier_algorithm",
            .values = {0},
            .items = {"ignore", "linear", "two_proc"}}}};
}

class FakeLibrary : public testing::Test {
 protected:
  const Library& start(fake::Mpi mpi) {
    library_.reset();
    fake::mpi() = std::move(mpi);
    catalogue_ = Catalogue();
    return library_.emplace(catalogue_);
  }

  [[nodiscard]] AlgorithmSpec variant(const std::string& name) const {
    return catalogue_.parse("mpi-barrier:variant=" + name).front();
  }

  /// Concludes from rounds in which the default takes 100 ns, and the variant these times. So
  /// many `rivals` take as long as the default.
  [[nodiscard]] LibraryFindings findings_for(const std::string& name,
                                             const std::vector<double>& times_ns,
                                             int rivals = 0) const {
    std::string options = "-a " + variant(name).name();
    for (int rival = 0; rival < rivals; ++rival) options += ",mpi-barrier:variant=nb";
    const Plan plan = plan_for(options, {0, 1}, catalogue_);
    SampleLog log{plan};
    for (const double time_ns : times_ns) {
      log.add_sample(0, 1, {{{time_ns}}});
      for (std::size_t other = 1; other < plan.cases.size(); ++other)
        log.add_sample(other, 1, {{{100}}});
    }
    return conclude(results_of(log), library_.value(), catalogue_);
  }

 private:
  Catalogue catalogue_;
  std::optional<Library> library_;
};

TEST_F(FakeLibrary, MpichsChoicesAreFoundWithOrWithoutLineBreaks) {
  for (const char* const line_break : {"\n", ""}) {
    EXPECT_EQ(names_of(start(mpich("4.2.0", line_break)).variants()),
              (std::vector<std::string>{"nb", "k_dissemination"}));
  }
}

TEST_F(FakeLibrary, AVariantIsSwitchedOnAndRestored) {
  const Library& library = start(mpich("4.2.0", "\n"));
  const auto values = [] {
    return std::pair(fake::mpi().controls[0].values[0], fake::mpi().controls[1].values[0]);
  };
  {
    const ControlOverride switched = library.switch_to(variant("K-Dissemination"));
    EXPECT_EQ(values(), std::pair(2, 0));
  }
  EXPECT_EQ(values(), std::pair(0, 1));
}

TEST_F(FakeLibrary, AVariantThatCannotBeSwitchedNamesTheSettingThatAllowsIt) {
  const Library& library = start(open_mpi_with_fixed_rules());
  EXPECT_TRUE(refuses([&] { library.require_variant(variant("linear"), {2, 1}); },
                      "start it with OMPI_MCA_coll_tuned_use_dynamic_rules=1"));
  fake::mpi().controls[0].values = {1};
  EXPECT_NO_THROW(library.require_variant(variant("two_proc"), {2, 1}));
  EXPECT_TRUE(refuses([&] { library.require_variant(variant("two_proc"), {3, 1}); }, "above 2"));
}

TEST_F(FakeLibrary, AdviceFollowsTheMeasurement) {
  start(mpich("4.2.0", "\n"));
  EXPECT_EQ(findings_for("k_dissemination", std::vector<double>(8, 50)).advice,
            (std::map<std::string, std::string>{
                {"MPIR_CVAR_BARRIER_DEVICE_COLLECTIVE", "0"},
                {"MPIR_CVAR_BARRIER_INTRA_ALGORITHM", "k_dissemination"}}));
  for (const std::vector<double>& times_ns : {std::vector<double>(8, 500),
                                              std::vector<double>(8, 98),
                                              {50, 50, 50, 50, 50, 120, 120, 120}}) {
    const LibraryFindings findings = findings_for("k_dissemination", times_ns);
    EXPECT_TRUE(findings.advice.empty());
    EXPECT_TRUE(mentions(findings.verdict, "the default is already the best"));
  }
}

TEST_F(FakeLibrary, AdviceAllowsForHavingPickedTheBestOfMany) {
  start(mpich("4.2.0", "\n"));
  std::vector<double> times_ns(20, 80);
  std::fill_n(times_ns.begin(), 5, 110);
  EXPECT_FALSE(findings_for("k_dissemination", times_ns).advice.empty());
  EXPECT_TRUE(findings_for("k_dissemination", times_ns, 3).advice.empty());
}

TEST_F(FakeLibrary, TheVariantInUseIsNotAdvisedHoweverNoiseFavoursIt) {
  fake::Mpi already_set = mpich("4.2.0", "\n");
  already_set.controls[0].values = {2};
  already_set.controls[1].values = {0};
  start(already_set);
  EXPECT_TRUE(findings_for("k_dissemination", std::vector<double>(8, 50)).advice.empty());
}

TEST_F(FakeLibrary, MpichObeysItsGenericAlgorithmWhereTheDeviceHasNoNodeLevel) {
  fake::Mpi forced = mpich("5.0.0", "\n");
  forced.controls[0].values = {2};
  EXPECT_EQ(start(forced).futile_settings({4, 1}).size(), 1);
  EXPECT_EQ(start(forced).futile_settings({4, 4}).size(), 0);
  EXPECT_TRUE(mentions(start(forced).dialect().describe({4, 4}).back().text,
                       "k_dissemination barrier over zero-byte messages, and nothing else"));
  forced.version = "MPICH Version:\t4.0.2\nMPICH Device:\tch3:nemesis\n";
  EXPECT_EQ(start(forced).futile_settings({4, 1}).size(), 0);
}

TEST_F(FakeLibrary, MpichsThresholdOfFiveCallsLeavesTwoBarriersToMessages) {
  const Library& library = start({"MPICH Version:\t5.0.0\nMPICH Device:\tch4:ofi\n",
                                  {{"MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD", {5}}}});
  EXPECT_TRUE(mentions(library.dialect().describe({4, 1}).back().text,
                       "first 4 collective calls inside a node, that is, in its first 2 barriers"));
}

TEST_F(FakeLibrary, OpenMpisRulesFileBeatsAForcedAlgorithmOnlyBeforeVersion5) {
  fake::Mpi both = open_mpi_with_fixed_rules();
  both.controls[0].values = both.controls[1].values = {1};
  both.controls.push_back(
      {.name = "coll_tuned_dynamic_rules_filename", .values = {0}, .items = {"my.rules"}});
  const Library& older = start(both);
  EXPECT_TRUE(mentions(older.dialect().describe({2, 1}).back().text, "my.rules"));
  EXPECT_TRUE(refuses([&] { older.require_variant(variant("linear"), {2, 1}); }, "rules file"));
  both.version = "Open MPI v5.0.3, package: x";
  const Library& newer = start(both);
  EXPECT_TRUE(mentions(newer.dialect().describe({2, 1}).back().text, "its linear algorithm"));
  EXPECT_NO_THROW(newer.require_variant(variant("two_proc"), {2, 1}));
}

TEST_F(FakeLibrary, OpenMpisSharedMemoryBarriersAreSuggestedWhereTheyApplyAndAreOff) {
  fake::Mpi mpi = open_mpi_with_fixed_rules();
  mpi.controls.insert(mpi.controls.end(), {{"coll_tuned_priority", {30}},
                                           {"coll_sm_priority", {0}},
                                           {"coll_acoll_priority", {0}},
                                           {"coll_acoll_comm_size_thresh", {16}},
                                           {"coll_xhc_priority", {0}}});
  const auto suggested = [&](Situation at) {
    return names_of(start(mpi).dialect().suggestions(at));
  };
  EXPECT_EQ(suggested({2, 1}), (Names{"coll/sm", "coll/xhc"}));
  EXPECT_EQ(suggested({16, 2}), Names{"coll/acoll"});
  mpi.controls.back().values = {50};
  EXPECT_EQ(suggested({2, 1}), Names{"coll/sm"});
  EXPECT_TRUE(mentions(start(mpi).dialect().describe({2, 1}).front().text, "xhc has a higher"));
}

TEST_F(FakeLibrary, NothingIsClaimedOfAnUnknownLibraryOrVersion) {
  for (const fake::Mpi& mpi :
       {fake::Mpi{"Acme MPI 9\nmore"}, mpich("6.0.0", "\n"), mpich("3.4", "\n")}) {
    const std::vector<Statement> statements = start(mpi).dialect().describe({2, 1});
    ASSERT_EQ(statements.size(), 1);
    EXPECT_TRUE(mentions(statements[0].text, "is not known"));
  }
}

TEST_F(FakeLibrary, ElementsAreNamedByACompanionEnumOrElseNumbered) {
  const Library& library =
      start({"Acme MPI 9",
             {},
             {{"btl_usnic_num_sends", {10, 20}},
              {"btl_usnic_devices", {0}, "", {"usnic_0", "usnic_1"}, MPI_T_PVAR_CLASS_STATE},
              {"btl_other_queue", {5, 6}, "", {}, MPI_T_PVAR_CLASS_LEVEL}}});
  const PvarReader reader(library, {"btl_usnic_num_sends", "btl_other_queue"});
  const auto barrier = [] {
    fake::mpi().pvars[0].values[1] += 3;
    fake::mpi().pvars[2].values[0] += 1;
  };
  const std::vector<PvarReading> readings = reader.label({reader.observe(barrier, 4)});
  EXPECT_EQ(readings[0].labels, (std::vector<std::string>{"usnic_0", "usnic_1"}));
  EXPECT_EQ(readings[0].values[0], (std::vector<double>{0, 3}));
  EXPECT_EQ(readings[1].labels, (std::vector<std::string>{"0", "1"}));
  EXPECT_EQ(readings[1].values[0], (std::vector<double>{9, 6}));
  EXPECT_TRUE(refuses([&] { return PvarReader(library, {"nope"}); }, "btl_usnic_num_sends"));
}

}  // namespace
}  // namespace barrier_bench::internal
