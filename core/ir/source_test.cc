#include "core/ir/source.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(SourceTest, DropsByteOrderMarkAndCarriageReturns) {
  const std::string bytes = "\xEF\xBB\xBFone\r\ntwo\r\n";
  const Source source(bytes);
  EXPECT_EQ(source.contents(), "one\ntwo\n");
  EXPECT_EQ(source.FindInvalidUtf8(), std::nullopt);
}

TEST(SourceTest, LeavesBytecodeAloneAndAlignsIt) {
  const std::string bytes = "ML\xEFR\r\n// -----\n\xFF";
  const Source source(bytes);
  EXPECT_EQ(source.contents(), bytes);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(source.contents().data()) % 4096, 0);
  EXPECT_THAT(source.Split("// -----").modules, ElementsAre(bytes));
  EXPECT_EQ(source.FindInvalidUtf8(), std::nullopt);
  EXPECT_EQ(source.Line(1), std::nullopt);
}

TEST(SourceTest, NoticesOtherEncodings) {
  const std::string latin1 = "caf\xC3\xA9 caf\xE9 ";
  EXPECT_EQ(Source(latin1).FindInvalidUtf8(), 9);
  const std::string utf16("f\0u\0\xE9\0", 6);
  EXPECT_TRUE(Source(utf16).IsWideText());
  EXPECT_FALSE(Source(latin1).IsWideText());
}

TEST(SourceTest, FindsLinesAndPositions) {
  const std::string bytes = "ab\n\ncd";
  const Source source(bytes);
  EXPECT_EQ(source.Line(0), std::nullopt);
  EXPECT_EQ(source.Line(2), "");
  EXPECT_EQ(source.Line(3), "cd");
  EXPECT_EQ(source.Line(4), std::nullopt);
  EXPECT_EQ(source.PositionOf(size_t{0}), (Position{1, 1}));
  EXPECT_EQ(source.PositionOf(5), (Position{3, 2}));
}

TEST(SourceTest, SplitsAtMarkersAndNotesNearMisses) {
  const std::string bytes = "a\n// -----\nb\n// ----\nc\n// -----";
  const Source source(bytes);
  const Source::Pieces pieces = source.Split("// -----");
  EXPECT_THAT(pieces.modules, ElementsAre("a\n", "\nb\n// ----\nc\n// -----"));
  EXPECT_THAT(pieces.near_misses, ElementsAre(Position{4, 1}, Position{6, 1}));
}

TEST(SourceTest, EmptyTextIsAModuleUnlessItIsSplit) {
  const std::string bytes;
  EXPECT_THAT(Source(bytes).Split("").modules, ElementsAre(""));
  EXPECT_THAT(Source(bytes).Split("// -----").modules, IsEmpty());
}

}  // namespace
}  // namespace canon
