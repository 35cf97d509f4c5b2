/* Scenarios, and the options that may hold Lua, as values. Each script runs here once, in the sandbox, and
 * each trace file is read here; scenario.h gives the values their meaning. */
#pragma once

#include "sim/input/document/opened_files.h"
#include "sim/input/lua/sandbox.h"
#include "sim/input/scenario/scenario_path.h"

/* By its name alone. */
bool scenario_file_is_lua(const char *path);

/* What any source returns, as evaluate.h gives it. Trace files are looked for in `folder`. */
Value *script_evaluate(const Source *source, const char *folder, OpenedFiles *opened, GError **error);

/* Runs a Lua file and gives the map that it returns, with its keys sorted. An empty table is a map. Trace
 * files are found relative to it; paths under `manifests` are left as written. */
Value *scenario_load(const char *path, OpenedFiles *opened, GError **error);

/* The --load option: a number, a curve expression or a trace file. `trace_keys` may be NULL. */
Value *scenario_parse_load(const char *text, const Value *trace_keys, OpenedFiles *opened, GError **error);

/* Whether a setting's text is ours to parse, and not YAML: a `dist.` expression, a function, or for
 * `app.load` and `app.users` anything that --load takes. `path` has no workload in front; `option` names the
 * place in messages. */
bool scenario_is_script(const char *path, const char *text);
Value *scenario_parse_setting(const char *path, const char *text, const char *option, OpenedFiles *opened,
                              GError **error);
