#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "delta/column/reach.h"
#include "source/select.h"

namespace spile {
namespace {

// A literal as the source wrote it, taken apart: one from a stored position must not be run as SQL.
std::string TextOf(std::string_view literal) {
  const bool escaped = literal.starts_with("E'");
  if (!escaped && !literal.starts_with('\'')) return std::string(literal);
  std::string text;
  for (size_t i = escaped ? 2 : 1; i + 1 < literal.size(); ++i) {
    text += literal[i];
    if (literal[i] == '\'' || (escaped && literal[i] == '\\')) ++i;
  }
  return text;
}

std::string Safely(const Json& stored) {
  std::string literal = stored;
  if (literal.ends_with('\'') && !literal.starts_with('X')) return QuoteText(TextOf(literal));
  if (literal.find_first_not_of("0123456789+-.e") == std::string::npos) return literal;
  throw Error::Failed("an increasing delta needs numbers or text, not " + Excerpt(literal));
}

// A number is not quoted, since a value with no declared type is not converted to meet text.
std::string LiteralFor(const ReachQuestion& question, const std::string& text) {
  const SqlRows sample = question.Ask(fmt::format("select {} from {} where not ({}) limit 1",
                                                  question.dialect.IsNumber(question.Value()),
                                                  question.From(), question.Unset()));
  if (sample.empty() || !sample[0].Bool(0)) return QuoteText(text);
  std::string digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (const size_t point = digits.find('.'); point != std::string::npos) digits.erase(point, 1);
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
    throw Error::Usage("the delta column holds numbers, and " + Excerpt(text) + " is not one");
  }
  return text;
}

}  // namespace

Reach ReachByIncrease(const ReachQuestion& question, Json& state) {
  const std::string value = question.Value();
  const std::string unset = question.Unset();
  const auto from = [&](const Json& least) {
    return least.is_null() ? "" : value + " >= " + Safely(least);
  };
  const auto window = [&](const Json& floor) {
    return floor.is_null() ? "" : from(floor) + " or " + unset;
  };

  Reach reach{.window = window(state["Floor"])};
  const bool first = !state.contains("Trail");
  const std::string bound =
      question.stand_at ? value + " <= " + LiteralFor(question, *question.stand_at) : "";
  if (question.stand_at) reach.due = bound + " or " + unset;
  const SqlRows greatest = question.Ask(fmt::format(
      "select {} from ({} order by 1 desc limit 1) as found", question.dialect.LiteralOf("v"),
      Where(fmt::format("select {} as v from {}", value, question.From()),
            {value + " is not null", from(state["Greatest"]), bound})));
  if (!greatest.empty()) state["Greatest"] = Safely(greatest[0].Text(0));

  const Json greatest_now = state["Greatest"];
  // The trail's first position only ever moves on, so the floor never moves back.
  if (Json stood = FollowTrail(state["Trail"], question.time.now, greatest_now, question.Then());
      !stood.is_null()) {
    state["Floor"] = std::move(stood);
  } else if (const auto floor = first ? question.FirstFloor(bound) : std::nullopt) {
    state["Floor"] = Safely(*floor);
  }
  reach.next_window = window(state["Floor"]);
  reach.shown = question.stand_at.value_or(
      greatest_now.is_null() ? "" : TextOf(greatest_now.get<std::string>()));
  return reach;
}

}  // namespace spile
