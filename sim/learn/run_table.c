#include "sim/learn/run_table.h"

#include <lauxlib.h>
#include <math.h>

#include "sim/input/document/field.h"
#include "sim/input/lua/library.h"
#include "sim/output/common/waterfall.h"
#include "sim/output/run/run_output.h"

enum {
    NAMES_MOST = 64 /* among which a mistyped field is looked for */
};

const Episode *run_worst_lag(const RunView *run)
{
    g_autoptr(GPtrArray) worst = waterfall_worst(run->result->episodes, run->workload->name, 1);
    return worst->len > 0 ? worst->pdata[0] : NULL;
}

static json_t *json_of_lag(const Episode *lag)
{
    json_t *stages = json_object();
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        json_object_set_new(stages, STAGE_NAMES[stage], json_real(lag->stage_s[stage]));
    }
    return json_pack("{s:f, s:f, s:o}", "start_s", lag->start_s, "total_s", lag->lag_s, "stages", stages);
}

json_t *run_table_fields(const RunView *run)
{
    json_t *summary = json_of_result(run->result);
    json_t *fields = json_copy(json_object_get(json_object_get(summary, "workloads"), run->workload->name));
    const Episode *lag = run_worst_lag(run);
    json_object_set_new(fields, "summary", summary);
    json_object_set_new(fields, "lag", lag ? json_of_lag(lag) : json_null());
    return fields;
}

/* A whole number is an integer, so that `..` gives it without a decimal point. */
static int push_stat(lua_State *lua, double stat)
{
    if (!isfinite(stat)) {
        lua_pushnil(lua);
    } else if (stat == floor(stat) && fabs(stat) < 1e15) {
        lua_pushinteger(lua, (lua_Integer)stat);
    } else {
        lua_pushnumber(lua, stat);
    }
    return 1;
}

/* __index of an object, which is its upvalue. */
static int index_absent(lua_State *lua)
{
    json_t *object = lua_touserdata(lua, lua_upvalueindex(1));
    const char *name = luaL_checkstring(lua, 2);
    if (json_object_get(object, name)) {
        return 0;
    }
    const char *names[NAMES_MOST + 1] = {NULL}; /* not on the heap, as a Lua error would leak it */
    size_t count = 0;
    for (void *at = json_object_iter(object); at && count < NAMES_MOST;
         at = json_object_iter_next(object, at)) {
        names[count++] = json_object_iter_key(at);
    }
    return library_raise_unknown(lua, "field", name, names);
}

static void push_json(lua_State *lua, json_t *json);

static void push_object(lua_State *lua, json_t *object)
{
    lua_newtable(lua);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        push_json(lua, json_object_iter_value(at));
        lua_setfield(lua, -2, json_object_iter_key(at));
    }
    lua_newtable(lua);
    lua_pushlightuserdata(lua, object);
    lua_pushcclosure(lua, index_absent, 1);
    lua_setfield(lua, -2, "__index");
    /* Hidden, or a script could give it a finalizer. */
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_setmetatable(lua, -2);
}

static void push_json(lua_State *lua, json_t *json)
{
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    if (json_is_object(json)) {
        push_object(lua, json);
    } else if (json_is_array(json)) {
        lua_newtable(lua);
        for (size_t i = 0; i < json_array_size(json); i++) {
            push_json(lua, json_array_get(json, i));
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
    } else if (json_is_string(json)) {
        lua_pushstring(lua, json_string_value(json));
    } else if (json_is_boolean(json)) {
        lua_pushboolean(lua, json_is_true(json));
    } else {
        push_stat(lua, json_is_number(json) ? json_number_value(json) : NAN);
    }
}

static const RunView *run_of(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

static const SnapshotColumn *check_column(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    const char *names[sizeof(Snapshot) / sizeof(double) + 1] = {NULL};
    for (size_t i = 0; i < SNAPSHOT_COLUMN_COUNT; i++) {
        names[i] = SNAPSHOT_COLUMNS[i].name;
        if (g_str_equal(name, names[i])) {
            return &SNAPSHOT_COLUMNS[i];
        }
    }
    library_raise_unknown(lua, "column", name, names);
    g_assert_not_reached();
}

/* NAN if it is no duration. */
static double seconds_of_text(const char *text)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Value) value = value_new_string((Origin){"", 0}, text);
    const Field field = field_root(value, NULL, &problem);
    const double seconds = field_seconds(&field, NAN);
    return problem ? NAN : seconds;
}

/* Only an argument that is left out takes the fallback: nil is a moment that never came. */
static double check_time(lua_State *lua, int argument, double fallback_s)
{
    const int type = lua_type(lua, argument);
    const double seconds = type == LUA_TNONE     ? fallback_s
                           : type == LUA_TSTRING ? seconds_of_text(lua_tostring(lua, argument))
                                                 : luaL_checknumber(lua, argument);
    luaL_argcheck(lua, !isnan(seconds), argument, "expected seconds, or a time such as \"2m30s\"");
    return seconds;
}

static int run_at(lua_State *lua)
{
    const SnapshotColumn *column = check_column(lua);
    const RunView *run = run_of(lua);
    const GArray *timeline = run->workload->timeline;
    const double t_s = check_time(lua, 2, NAN);
    luaL_argcheck(lua, t_s >= 0 && t_s <= run->result->duration_s, 2, "expected a time within the run");
    const guint row = MIN((guint)(t_s / run->result->sample_s), timeline->len - 1);
    return push_stat(lua, snapshot_get(&g_array_index(timeline, Snapshot, row), column));
}

static int find_first(lua_State *lua, bool below)
{
    const SnapshotColumn *column = check_column(lua);
    const double level = luaL_checknumber(lua, 2), from_s = check_time(lua, 3, 0);
    const GArray *timeline = run_of(lua)->workload->timeline;
    for (guint i = 0; i < timeline->len; i++) {
        const Snapshot *row = &g_array_index(timeline, Snapshot, i);
        const double stat = snapshot_get(row, column);
        if (row->t >= from_s && (below ? stat < level : stat >= level)) {
            return push_stat(lua, row->t);
        }
    }
    return push_stat(lua, NAN);
}

static int run_first(lua_State *lua)
{
    return find_first(lua, false);
}

static int run_first_below(lua_State *lua)
{
    return find_first(lua, true);
}

typedef struct {
    double least, most, sum, count;
} ColumnStats;

static ColumnStats column_stats(lua_State *lua)
{
    const SnapshotColumn *column = check_column(lua);
    const double from_s = check_time(lua, 2, 0), to_s = check_time(lua, 3, INFINITY);
    const GArray *timeline = run_of(lua)->workload->timeline;
    ColumnStats span = {NAN, NAN, 0, 0};
    for (guint i = 0; i < timeline->len; i++) {
        const Snapshot *row = &g_array_index(timeline, Snapshot, i);
        const double stat = snapshot_get(row, column);
        if (row->t >= from_s && row->t < to_s && !isnan(stat)) {
            span =
                (ColumnStats){fmin(span.least, stat), fmax(span.most, stat), span.sum + stat, span.count + 1};
        }
    }
    return span;
}

static int run_max(lua_State *lua)
{
    return push_stat(lua, column_stats(lua).most);
}

static int run_min(lua_State *lua)
{
    return push_stat(lua, column_stats(lua).least);
}

static int run_mean(lua_State *lua)
{
    const ColumnStats span = column_stats(lua);
    return push_stat(lua, span.count > 0 ? span.sum / span.count : NAN);
}

/* What concerns the whole cluster concerns each workload. */
static bool concerns(const RunView *run, const char *workload)
{
    return !workload || g_str_equal(workload, run->workload->name);
}

/* Of the times of the matching events. */
static ColumnStats span_of_events(lua_State *lua)
{
    const RunView *run = run_of(lua);
    const char *reason = luaL_checkstring(lua, 1);
    const double from_s = check_time(lua, 2, 0);
    ColumnStats span = {NAN, NAN, 0, 0};
    for (guint i = 0; i < run->result->events->len; i++) {
        const LoggedEvent *event = &g_array_index(run->result->events, LoggedEvent, i);
        if (event->t_s >= from_s && g_str_equal(event->reason, reason) && concerns(run, event->workload)) {
            span.least = fmin(span.least, event->t_s);
            span.count++;
        }
    }
    return span;
}

static int run_event(lua_State *lua)
{
    return push_stat(lua, span_of_events(lua).least);
}

static int run_count(lua_State *lua)
{
    return push_stat(lua, span_of_events(lua).count);
}

static int run_finding(lua_State *lua)
{
    const RunView *run = run_of(lua);
    const char *code = luaL_checkstring(lua, 1);
    for (guint i = 0; i < run->result->findings->len; i++) {
        const Finding *finding = run->result->findings->pdata[i];
        if (g_str_equal(finding->code, code) && concerns(run, finding->workload)) {
            lua_pushstring(lua, finding->message);
            return 1;
        }
    }
    return push_stat(lua, NAN);
}

void run_table_push(lua_State *lua, const RunView *run, json_t *fields)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"at", run_at},       {"first", run_first}, {"first_below", run_first_below},
        {"max", run_max},     {"min", run_min},     {"mean", run_mean},
        {"event", run_event}, {"count", run_count}, {"finding", run_finding},
        {NULL, NULL}};
    push_object(lua, fields);
    lua_pushlightuserdata(lua, (void *)run);
    luaL_setfuncs(lua, FUNCTIONS, 1);
}
