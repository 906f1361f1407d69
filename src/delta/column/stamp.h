#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "delta/column/reach.h"
#include "delta/column/stamp_form.h"

namespace spile {

// The point in time of each row: the first of the delta's columns that is set. Its conditions name
// the columns themselves, so that their indexes serve.
class Stamp {
 public:
  // `forms` is what an earlier `forms()` gave, or null.
  Stamp(const ReachQuestion& question, const Json& forms);

  // Looks at values to find the forms that are not known yet. One stays unknown while no row has
  // the column set; a row that gets it set then meets every condition.
  void LearnForms();
  // Throws what LearnForms would, if the first rows give cause to look.
  void CheckFirstRows() const;
  Json forms() const;

  bool is_utc() const;

  // That the stamp is `floor` or later, or not set.
  std::string From(Instant floor) const;
  // That it is `most` or earlier, or not set; that it is of a day before `midnight`, or not set.
  std::string UpTo(Instant most) const;
  std::string Before(Instant midnight) const;

  struct Latest {
    std::string text;  // As the source has it.
    Instant instant;
  };
  // The latest stamp from `floor` up to `most`.
  std::optional<Latest> FindLatest(std::optional<Instant> floor, Instant most) const;

 private:
  struct Part {
    std::string name;
    std::string value;
    std::string never_set;  // A condition that holds for initial values in any form.
    bool zoned = false;
    std::optional<StampForm> form;
    // If the time of day has its own column. Its form is the literal for midnight.
    std::string time;
    std::string midnight;

    std::string From(Instant floor) const;
    std::string UpTo(Instant most) const;
    std::string TimeLiteral(Instant instant) const;
    std::string Unset() const;
  };

  void LearnForm(Part& part, bool only_check) const;
  // That `test` holds for the first part that is set, or that none is.
  std::string ForFirstSet(const std::function<std::string(const Part&)>& test) const;

  const ReachQuestion& question_;
  std::vector<Part> parts_;
};

}  // namespace spile
