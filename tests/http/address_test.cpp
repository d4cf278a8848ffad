#include "http/address.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace windrow {
namespace {

TEST(ListenUrl, FillsInLoopbackAndTheRootPath) {
  EXPECT_EQ(parse_listen_url("http://:8080").text(), "http://127.0.0.1:8080/");
  EXPECT_EQ(parse_listen_url("https://0.0.0.0:0/a/b").text(), "https://0.0.0.0:0/a/b");
  EXPECT_EQ(parse_listen_url("http://[::1]:65535/e").address.host, "::1");
  EXPECT_EQ(parse_listen_url("http://[::1]:65535/e").text(), "http://[::1]:65535/e");
}

TEST(ListenUrl, RefusesWhatIsNoPlaceToListen) {
  for (const char* url : {"http://", "http://host/data.csv", "http://:", "http://:65536",
                          "http://:-1", "http://:80x", "http://::1:80", "http://[::1]"}) {
    EXPECT_THROW(parse_listen_url(url), UsageError) << url;
  }
}

TEST(ListenUrl, ShowsNoSecret) {
  for (const char* url : {"http://me:hunter2@:80/", "http://:80/?key=hunter2"}) {
    EXPECT_THAT([&] { parse_listen_url(url); },
                testing::ThrowsMessage<UsageError>(testing::Not(testing::HasSubstr("hunter2"))));
  }
}

TEST(ListeningSocket, SharesItsPortWithNoOther) {
  const ListeningSocket first({});
  EXPECT_TRUE(first.is_loopback);
  EXPECT_THAT([&] { const ListeningSocket second(first.address); },
              testing::ThrowsMessage<RunError>(testing::HasSubstr("already in use")));
}

}  // namespace
}  // namespace windrow
