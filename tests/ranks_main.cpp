// For tests that run under a launcher. Every rank runs every case, so no assertion may end one early on one rank alone.
#include <gmock/gmock.h>

#include "platform/communicator.hpp"

int main(int argc, char** argv) {
  const shakedown::MpiSession session;
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
