#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json.h"

namespace spile {

// A command's result: lines as they come or, with --json, one object at the end. Errors go to
// stderr either way. For one thread at a time.
class Report {
 public:
  explicit Report(bool json);
  ~Report();

  // Printed only without --json.
  void Line(const std::string& text) const;
  // The columns of `rows` aligned; the first row is the heading.
  void Table(const std::vector<std::vector<std::string>>& rows) const;
  // With --json, prints `event` at once as one line; the final object is then one line too.
  void Event(const Json& event);
  // The attribute `name` of the object, to set or to append to.
  Json& operator[](const char* name);

  // Something was written, so exit code 2 and its promise no longer apply.
  void Touched() { touched_ = true; }
  // `extractor` is empty if the whole command failed.
  void Failed(const std::string& extractor, const Error& error);

  // Prints the object, and returns the exit code. `signal` is the one received, or 0.
  int Finish(int signal);

 private:
  const bool json_;
  const std::unique_ptr<Json> object_;
  std::vector<std::pair<std::string, Error>> errors_;
  bool in_lines_ = false;
  bool touched_ = false;
};

}  // namespace spile
