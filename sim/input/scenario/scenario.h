/* The scenario: what manifests cannot say. It is loaded once into a value, and read into each spec in two
 * steps, one on either side of admission. Mistakes go to the field's error. */
#pragma once

#include "sim/input/scenario/schedule.h"

/* Runs a Lua file and gives the map that it returns, with its keys sorted. An empty table is a map. Trace
 * files are found relative to it; paths under `manifests` are left as written. */
Value *scenario_load(const char *path, GError **error);

/* The --load option: a number, a curve expression or a trace file. `trace_keys` may be NULL. */
Value *scenario_parse_load(const char *text, const Value *trace_keys, GError **error);

/* Whether a setting's text is ours to parse, and not YAML: a `dist.` expression, a function, or for
 * `app.load` anything that --load takes. `path` has no workload in front; `option` names the place in
 * messages. */
bool scenario_is_script(const char *path, const char *text);
Value *scenario_parse_setting(const char *path, const char *text, const char *option, GError **error);

/* After the manifests are read, before admission: every key but `manifests`, `policies` and `events`. It
 * adds injected sidecars to each workload's `written` pod. `scenario` may be absent. */
void scenario_read(Spec *spec, const Field *scenario, const LoadOption *load_option);

/* After admission: what each container uses, the source of each custom and external metric, and a load for
 * the autoscaled workloads that have none. With a `baseline`, such loads are its own, so that all policies
 * meet the same traffic. The spec's duration is final only after this. */
void scenario_complete(Spec *spec, const Field *scenario, const Spec *baseline);
