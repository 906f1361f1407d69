#include <gtest/gtest.h>

#include <chrono>

#include "base/clock.h"
#include "base/names.h"
#include "base/secret.h"
#include "base/units.h"
#include "db/postgres_url.h"
#include "testing/helpers.h"

namespace spile {
namespace {

TEST(Clock, EveryClockCountsMicrosecondsSince1970) {
  for (const Clock* clock : {&SystemClock()}) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    EXPECT_NEAR(clock->Now(), now / std::chrono::microseconds(1), 60 * kSecond);
  }
}

TEST(ParseSize, NeedsANumberAndAUnitOf1024) {
  EXPECT_EQ(ParseSize("1B"), 1);
  EXPECT_EQ(ParseSize("50000KB"), 51'200'000);
  EXPECT_EQ(ParseSize("128mb"), 134'217'728);
  EXPECT_EQ(ParseSize(" 1.5 GiB "), 1'610'612'736);
  for (const char* text :
       {"", "100", "MB", "-1MB", "1e3KB", "1,5GB", "nanB", "infB", "9999999TB"}) {
    EXPECT_EQ(KindThrown([&] { ParseSize(text); }), Error::Kind::kUsage) << text;
  }
}

TEST(FindName, PrefersTheExactNameAndRefusesAnAmbiguousOne) {
  const std::vector<std::string> names = {"ab", "AB", "Customer"};
  EXPECT_EQ(FindName("AB", names, "column"), 1U);
  EXPECT_EQ(FindName("CUSTOMER", names, "column"), 2U);
  for (const char* wanted : {"Ab", "custmer", ""}) {
    EXPECT_EQ(KindThrown([&] { FindName(wanted, names, "column"); }), Error::Kind::kUsage);
  }
  EXPECT_EQ(Suggest("custmer", names), "did you mean 'Customer'?");
  EXPECT_EQ(Suggest("zzzzzz", names), "the choices are: ab, AB, Customer");
}

TEST(HideCredentials, HidesEveryPartOfAPasswordAndLeavesOtherText) {
  EXPECT_EQ(HideCredentials("no table 'postgresql://u:p@;}/:w@db/x'\nnext: a@b"),
            "no table 'postgresql://u:***@db/x'\nnext: a@b");
  EXPECT_EQ(HideCredentials("odbc:UID=u;PWD={a@;}}b};DSN=x"), "odbc:UID=u;PWD=***");
  EXPECT_EQ(HideCredentials("az://c/p?sv=1&sig=a%2Fb"), "az://c/p?sv=1&sig=***");
  EXPECT_EQ(HideCredentials("postgresql://u:a@db/x?password=b"), "postgresql://u:***");
  for (const char* text : {"", "postgresql://u@db:5432/x", "spile.yaml:12: me@example.org"}) {
    EXPECT_EQ(HideCredentials(text), text);
  }
}

// As "url password key_password".
std::string Parts(const std::string& url) {
  const PostgresUrl split = SplitPostgresUrl(Secret(url));
  return split.url + " " + split.password.Reveal() + " " + split.key_password.Reveal();
}

TEST(SplitPostgresUrl, TakesThePasswordsOutWhereverTheyAre) {
  EXPECT_EQ(Parts("postgres://db:5432/x"), "postgresql://db:5432/x  ");
  EXPECT_EQ(Parts("postgresql://u:a%40b%zz%@[::1]:1/x"), "postgresql://u@[::1]:1/x a@b%zz% ");
  EXPECT_EQ(Parts("postgresql://u@corp:p@;}/:?#@db/x"), "postgresql://u%40corp@db/x p@;}/:?# ");
  EXPECT_EQ(Parts("postgresql://db/x?password=a@&b&sslmode=require&sslpassword=k%21"),
            "postgresql://db/x?sslmode=require a@&b k!");
}

TEST(SplitPostgresUrl, TakesOutAPasswordThatLooksLikeAParameter) {
  EXPECT_EQ(Parts("postgresql://u:top?secret=1@db/x"), "postgresql://u@db/x top?secret=1 ");
}

}  // namespace
}  // namespace spile
