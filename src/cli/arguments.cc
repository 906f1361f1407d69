#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"
#include "config/settings.h"

namespace spile {
namespace {

using Take = std::function<void(const std::string&)>;

std::string FlagOf(const Setting& setting) {
  std::string name = setting.key;
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

// Gives any error from `take` the flag's name.
CLI::Option* AddOption(CLI::App& app, const std::string& flag, const std::string& values,
                       const std::string& help, const Take& take) {
  const auto take_all = [=](const CLI::results_t& texts) {
    try {
      std::ranges::for_each(texts, take);
    } catch (const Error& error) {
      throw error.At(flag);
    }
    return true;
  };
  return app.add_option(flag, take_all, help)->type_name(values)->take_all();
}

void AddSettings(CLI::App& app, Arguments& arguments) {
  for (const Setting& setting : Settings()) {
    const std::string flag = FlagOf(setting);
    const Take take = [&](const std::string& text) {
      Extractor trial;
      setting.set(trial, text);
      arguments.overrides.emplace_back([&setting, text](Extractor& e) { setting.set(e, text); });
    };
    CLI::Option* option =
        setting.values.empty()
            ? app.add_flag_function(
                  flag + ",!--no-" + flag.substr(2),
                  [take](int64_t count) { take(count > 0 ? "true" : "false"); }, setting.help)
            : AddOption(app, flag, setting.values, setting.help, take);
    option->group(setting.section == Setting::Section::kFiles ? "Files" : "Rows");
  }
  AddOption(
      app, "--type", "COLUMN=TYPE", "Deliver a column as another type",
      [&](const auto& text) {
        const size_t equals = text.rfind('=');
        if (equals == std::string::npos) throw Error::Usage("write COLUMN=TYPE");
        const TypeChoice choice{{text.substr(0, equals), "--type"},
                                Type::Parse(text.substr(equals + 1))};
        arguments.overrides.emplace_back([choice](Extractor& e) { e.types.push_back(choice); });
      })
      ->group("Rows");
  app.add_option("--job-name", arguments.job_name, "JobName in the request file");
  app.add_option("--job-id", arguments.job_id, "JobCount in the request file");
}

void AddCommon(CLI::App& app, Arguments& arguments) {
  constexpr int kMostWorkers = 256;
  app.add_option("-c,--config", arguments.config, "The config file (default spile.yaml)")
      ->type_name("FILE");
  app.add_flag("--json", arguments.json, "Print the result as JSON");
  AddOption(app, "--workers", "N", "Threads, each with a connection (default: cores, up to 8)",
            [&](const auto& text) { arguments.workers = ParseInteger(text, 1, kMostWorkers); });
  AddOption(app, "--memory", "SIZE", "Memory budget (default 48MB and 104MB for each worker)",
            [&](const auto& text) { arguments.memory = std::max<int64_t>(ParseSize(text), 1); });
}

void AddCommands(CLI::App& app, Arguments& arguments) {
  const auto add = [&](const char* name, const char* help, const std::string& example) {
    CLI::App* command = app.add_subcommand(name, help)->footer("Example: spile " + example);
    AddCommon(*command, arguments);
    return command;
  };
  const auto add_for_extractors = [&](const char* name, const char* help, const char* example) {
    CLI::App* command = add(name, help, example);
    command->add_option("NAME", arguments.names, "Extractors (default: all)");
    command->add_option("--group", arguments.group, "Only the extractors of this group");
    return command;
  };
  const auto add_source = [&](CLI::App* command) {
    command->add_option("SOURCE", arguments.source, "postgresql://... or sqlite:PATH")->required();
  };
  const auto add_target = [&](CLI::App* command) {
    command->add_option("TARGET", arguments.target, "A folder")->required();
  };

  add("demo", "Load and change a synthetic SAP system, with no server", "demo")
      ->add_option("DIR", arguments.folder, "Where to put it (default spile-demo)");

  CLI::App* copy = add("copy", "Extract one table, with no config",
                       "copy postgresql://me@db/erp vbak ./lake --format parquet");
  add_source(copy);
  copy->add_option("TABLE", arguments.table, "A table or view: NAME or SCHEMA.NAME")->required();
  add_target(copy);
  copy->add_option("--target-table", arguments.target_table, "The container (default: TABLE)");
  AddSettings(*copy, arguments);

  CLI::App* init = add("init", "Discover tables and write a spile.yaml",
                       "init postgresql://me@db/erp ./lake 'vb*' kna1");
  add_source(init);
  add_target(init);
  init->add_option("PATTERN", arguments.names, "Table names, with * and ? (default: all)");

  add_for_extractors("check", "Try the config, connections, privileges and triggers", "check");
  CLI::App* activate = add_for_extractors("activate", "Install triggers and write table metadata",
                                          "activate vbak --print");
  CLI::App* deactivate =
      add("deactivate", "Remove all that spile put in the source", "deactivate vbak");
  deactivate->add_option("NAME", arguments.names, "Extractors")->required();
  for (CLI::App* command : {activate, deactivate}) {
    command->add_flag("--print", arguments.print, "Show the SQL and change nothing");
  }

  CLI::App* run = add_for_extractors("run", "Run extractors", "run --group sales --every 5s");
  AddOption(*run, "--load", "init-only|init|delta|repair",
            "Default: init the first time, then delta", [&](const auto& text) {
              arguments.load = static_cast<Request::LoadType>(
                  "ILDF"[FindName(text, {"init-only", "init", "delta", "repair"}, "load type")]);
            });
  AddOption(
      *run, "--every", "DURATION", "Keep following changes, looking this often",
      [&](const auto& text) { arguments.every = std::max<int64_t>(ParseDuration(text), 1000); });
  AddSettings(*run, arguments);

  add_for_extractors("status", "Show positions and what is waiting", "status");
  const auto add_limit = [&](CLI::App* command, const char* help) {
    AddOption(*command, "--limit", "N", help,
              [&](const auto& text) { arguments.limit = ParseInteger(text, 1, kNoLimit); });
  };
  add_limit(add_for_extractors("history", "Show past requests", "history vbak --limit 5"),
            "The latest N of each extractor (default 20)");

  const auto add_for_one = [&](const char* name, const char* help, const char* example) {
    CLI::App* command = add(name, help, example);
    command->add_option("NAME", arguments.names, "An extractor")
        ->required()
        ->expected(1)
        ->allow_extra_args(false);
    return command;
  };
  add_limit(add_for_one("shadow", "Show the pending rows of a trigger delta", "shadow vbak"),
            "The first N (default 20)");
  CLI::App* reset = add_for_one("reset", "Clear or set a position", "reset bkpf --to 2024-01-31");
  AddOption(*reset, "--to", "VALUE", "Deliver what comes after this (default: clear the position)",
            [&](const auto& text) { arguments.position = text; });
  reset->add_flag("-y,--yes", arguments.yes, "Do it without asking");
}

// `--header false` means `--header=false`, as it would in the config.
void JoinSwitchValues(std::vector<std::string>& words) {
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const bool is_switch = std::ranges::any_of(Settings(), [&](const Setting& setting) {
      return setting.values.empty() && FlagOf(setting) == words[i];
    });
    if (is_switch && (words[i + 1] == "true" || words[i + 1] == "false")) {
      words[i] += "=" + words[i + 1];
      words.erase(words.begin() + i + 1);
    }
  }
}

// For the first word that nothing took.
Error Unexpected(const CLI::App& app, const std::string& word) {
  const bool is_flag = word.starts_with('-');
  const CLI::App& scope = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  std::vector<std::string> known;
  if (is_flag) {
    for (const CLI::Option* option : scope.get_options()) known.push_back(option->get_name());
  } else {
    for (const CLI::App* command : scope.get_subcommands({})) known.push_back(command->get_name());
  }
  // What follows an equals sign, or stands where no argument belongs, can be a password.
  if (!is_flag && known.empty()) return Error::Usage("there are too many arguments", "see --help");
  const std::string name = word.substr(0, word.find('='));
  const std::string hint = Suggest(name, known);
  return Error::Usage(std::string("unknown ") + (is_flag ? "flag '" : "command '") + name + "'",
                      hint.empty() ? "see --help" : hint);
}

}  // namespace

std::optional<Arguments> ParseArguments(std::vector<std::string> words,
                                        const std::string& version) {
  Arguments arguments;
  CLI::App app("Extracts database tables to files, and keeps them current.", "spile");
  app.allow_extras()->require_subcommand(0, 1)->set_version_flag("--version", "spile " + version);
  AddCommon(app, arguments);
  AddCommands(app, arguments);
  JoinSwitchValues(words);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::Success& success) {
    app.exit(success);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (app.remaining_size(true) == 0) throw Error::Usage(error.what(), "see --help");
  }
  std::vector<std::string> extras = app.remaining(true);
  std::erase(extras, "--");
  if (!extras.empty()) throw Unexpected(app, extras[0]);
  if (app.get_subcommands().empty()) {
    throw Error::Usage("name a command", "`spile --help` lists them, and `spile demo` shows them");
  }
  arguments.command = app.get_subcommands()[0]->get_name();
  return arguments;
}

}  // namespace spile
