#include "skidpad/report/results_table.h"
#include "skidpad/report/charts.h"
#include "support/support.h"

namespace skidpad {
namespace {

TEST(ResultsTable, NamesStayTextInEveryFormat) {
  const ResultsTable table{
      "T", "", {"Name", "Value"}, {{"=1+1", "-2.5"}, {R"(a,"b"|\x_%)", Decimal({}, 1)}}};
  EXPECT_EQ(ToCsv(table), "Name,Value\n'=1+1,-2.5\n\"a,\"\"b\"\"|\\x_%\",\n");
  EXPECT_THAT(ToLatex(table), HasSubstr(R"({\ttfamily\char92}x\_\% &)"));
  EXPECT_THAT(ToMarkdown(table), HasSubstr(R"("b"\|)"));
}

TEST(Charts, EscapeTheirTextAndSurviveNoData) {
  for (const std::string& svg :
       {ToSvg(LineChart{"<b>", "y", {{"<b>"}}}), ToSvg(BoxPlot{"x", {{"<b>", {3, 3}}}}),
        ToSvg(HeatMap{{"<b>"}, {"y"}, {{0, 0}}})}) {
    EXPECT_THAT(svg, HasSubstr("&#60;b&#62;"));
    EXPECT_THAT(svg,
                testing::Not(testing::AnyOf(HasSubstr("<b>"), HasSubstr("nan"), HasSubstr("inf"))));
  }
}

}  // namespace
}  // namespace skidpad
