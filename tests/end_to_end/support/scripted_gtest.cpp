// A GoogleTest program whose tests are the lines of ./plan: SUITE, NAME and ACTION, between tabs.

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>

namespace {

class Scripted : public testing::Test {
 public:
  explicit Scripted(std::string action) : action_(std::move(action)) {}

  void TestBody() override {
    std::fputs("an unfinished line", stdout);
    if (action_ == "skip") GTEST_SKIP();
    if (action_ == "crash") std::raise(SIGSEGV);
    if (action_ == "exit") std::exit(0);
    if (action_ == "hang") pause();
    if (action_ == "echo")
      std::puts(
          "\n[ RUN      ] Inner.Test\n[  FAILED  ] Inner.Test (0 ms)\n[ RUN      ] Inner.Dies");
    EXPECT_NE(action_, "fail");
  }

 private:
  std::string action_;
};

class BadSetUp : public Scripted {
 public:
  using Scripted::Scripted;
  static void SetUpTestSuite() { FAIL() << "the fixture is broken"; }
};

class FatalSetUp : public Scripted {
 public:
  using Scripted::Scripted;
  static void SetUpTestSuite() { std::_Exit(1); }
};

class BadEnvironment : public testing::Environment {
  void TearDown() override { FAIL() << "memory leaked"; }
};

template <class Fixture>
void add(const std::string& suite, const std::string& name, const std::string& action) {
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [=]() -> Fixture* { return new Fixture(action); });
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  std::ifstream plan("plan");
  std::string suite;
  std::string name;
  std::string action;
  while (std::getline(plan, suite, '\t') && std::getline(plan, name, '\t') &&
         std::getline(plan, action)) {
    if (action == "leak") testing::AddGlobalTestEnvironment(new BadEnvironment);
    if (action == "fatal set-up") {
      add<FatalSetUp>("Fatal", name, action);
    } else {
      (action == "bad set-up" ? add<BadSetUp> : add<Scripted>)(suite, name, action);
    }
  }
  return RUN_ALL_TESTS();
}
