/* A run as a Lua table: its summary's fields, and functions that search its timeline, events and findings. */
#pragma once

#include <lua.h>

#include "sim/input/document/json.h"
#include "sim/learn/expressions.h"

/* json_of_result's summary, and the workload's part of it with its lag. Release it with json_decref. */
json_t *run_table_fields(const RunView *run);

/* Both must outlive the Lua state. May raise a Lua error. */
void run_table_push(lua_State *lua, const RunView *run, json_t *fields);

/* The worst episode in which the workload had too few ready pods, or NULL. */
const Episode *run_worst_lag(const RunView *run);
