#include "sim/input/scenario/load.h"

#include "models/base/digest.h"
#include "sim/input/lua/function.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

/* One of `curve`, `function` and `parts` is set. */
struct Load {
    LoadFacts facts;
    const Curve *curve;
    const Value *function;
    GPtrArray *parts;
    bool multiply;
    char *assumption;
    GPtrArray *series_names, *series_curves; /* of a trace */
};

static void load_clear(void *data)
{
    Load *load = data;
    curve_unref(load->curve);
    value_unref(load->function);
    g_clear_pointer(&load->parts, g_ptr_array_unref);
    g_clear_pointer(&load->series_names, g_ptr_array_unref);
    g_clear_pointer(&load->series_curves, g_ptr_array_unref);
    g_free(load->assumption);
}

const Load *load_ref(const Load *load)
{
    return g_atomic_rc_box_acquire((Load *)load);
}

void load_unref(const Load *load)
{
    g_atomic_rc_box_release_full((Load *)load, load_clear);
}

static void load_digest(const void *data, GChecksum *sum)
{
    const Load *load = data;
    const LoadFacts *facts = &load->facts;
    const guint parts = load->parts ? load->parts->len : 0;
    DIGEST_NUMBERS(sum, facts->shown_s, facts->trace_s, facts->trace_step_s, facts->dated,
                   (double)facts->starts_at_unix_s, load->multiply, parts);
    value_digest(load->function, sum);
    if (load->curve) {
        curve_digest(load->curve, sum);
    }
    for (guint i = 0; i < parts; i++) {
        load_digest(load->parts->pdata[i], sum);
    }
}

static const OpaqueType LOAD_TYPE = {"a curve", (GDestroyNotify)load_unref, load_digest};

static Load *load_new(Load load)
{
    return g_atomic_rc_box_dup(sizeof load, &load);
}

Value *load_from_curve(Origin origin, const Curve *curve, LoadFacts facts, const char *assumption)
{
    facts.has_impulses = curve_has_impulses(curve);
    return value_new_opaque(
        origin, &LOAD_TYPE,
        load_new((Load){.facts = facts, .curve = curve, .assumption = g_strdup(assumption)}));
}

Value *load_from_trace(Origin origin, const TraceOptions *options, GError **error)
{
    g_autoptr(Trace) trace = trace_read(options, error);
    if (!trace) {
        return NULL;
    }
    const LoadFacts facts = {.trace_s = trace->length_s,
                             .trace_file = g_intern_string(options->path),
                             .trace_step_s = trace->step_s,
                             .dated = trace->dated,
                             .starts_at_unix_s = trace->starts_at_unix_s};
    Value *value = load_from_curve(origin, curve_ref(trace->curve), facts, trace->reading);
    Load *load = (Load *)value_opaque(value, &LOAD_TYPE);
    load->series_names = g_ptr_array_ref(trace->series_names);
    load->series_curves = g_ptr_array_ref(trace->series_curves);
    return value;
}

Value *load_again(const Value *curve)
{
    return value_new_opaque(value_origin(curve), &LOAD_TYPE,
                            (Load *)load_ref(value_opaque(curve, &LOAD_TYPE)));
}

static void list_series(const Load *load, GPtrArray *names)
{
    if (load && load->series_names) {
        g_ptr_array_extend(names, load->series_names, NULL, NULL);
    }
    for (guint i = 0; load && load->parts && i < load->parts->len; i++) {
        list_series(load->parts->pdata[i], names);
    }
}

void load_list_series(const Value *load, GPtrArray *names)
{
    list_series(value_opaque(load, &LOAD_TYPE), names);
}

static const Load *of_series(const Load *load, GPtrArray *names)
{
    if (load->parts) {
        GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)load_unref);
        for (guint i = 0; i < load->parts->len; i++) {
            g_ptr_array_add(parts, (Load *)of_series(load->parts->pdata[i], names));
        }
        return load_new((Load){.facts = load->facts, .parts = parts, .multiply = load->multiply});
    }
    if (!load->series_names) {
        return load_ref(load);
    }
    g_autoptr(GPtrArray) curves = g_ptr_array_new();
    for (guint i = 0; i < load->series_names->len; i++) {
        if (g_ptr_array_find(names, load->series_names->pdata[i], NULL)) {
            g_ptr_array_add(curves, load->series_curves->pdata[i]);
        }
    }
    GString *reading = g_string_new(load->assumption);
    g_string_replace(reading, "the sum of its", "each of its", 1);
    return load_new((Load){.facts = load->facts,
                           .curve = curves->len > 0
                                        ? curve_sum((const Curve *const *)curves->pdata, curves->len)
                                        : curve_constant(0),
                           .assumption = g_string_free(reading, FALSE)});
}

Value *load_of_series(const Value *load, GPtrArray *names)
{
    return value_new_opaque(value_origin(load), &LOAD_TYPE,
                            (Load *)of_series(value_opaque(load, &LOAD_TYPE), names));
}

const char *load_unit(const char *key)
{
    return g_strcmp0(key, "users") == 0 ? "users" : "requests a second";
}

const Load *load_read(const Field *field)
{
    const Load *load = value_opaque(field->value, &LOAD_TYPE);
    if (load) {
        return load_ref(load);
    }
    if (function_script(field->value)) {
        return load_new((Load){.function = value_ref(field->value)});
    }
    if (value_kind(field->value) != VALUE_NUMBER) {
        field_expected(
            field,
            "%s: a number, a function(t), or a curve such as curve.step {...} or curve.trace { file = ... }",
            load_unit(field->key));
    }
    const double rps = field_number(field, 0, 0, LIMIT_RPS);
    return field_ok(field) ? load_new((Load){.curve = curve_constant(rps)}) : NULL;
}

static void add_facts(LoadFacts *all, const LoadFacts *part)
{
    all->shown_s = fmax(all->shown_s, part->shown_s);
    all->trace_file = part->trace_s > all->trace_s ? part->trace_file : all->trace_file;
    all->trace_s = fmax(all->trace_s, part->trace_s);
    all->trace_step_s = fmax(all->trace_step_s, part->trace_step_s);
    all->starts_at_unix_s = all->dated ? all->starts_at_unix_s : part->starts_at_unix_s;
    all->dated |= part->dated;
    all->by_the_clock |= part->by_the_clock;
    all->has_impulses |= part->has_impulses;
    all->operators += part->operators;
    all->instants_per_s += part->instants_per_s;
}

static void check_size(const Load *load, const Field *parts)
{
    if (load->parts->len == 0) {
        field_expected(parts, "curves");
    } else if (load->facts.operators >= LIMIT_LOAD_TERMS) {
        field_fail(
            parts,
            "the load has more than the limit of %s terms, expected curve.steps or a trace for so many",
            format_number(LIMIT_LOAD_TERMS).text);
    } else if (load->facts.instants_per_s > LIMIT_INSTANTS_PER_S) {
        field_fail(parts,
                   "curve.every sends requests at more than the limit of %s instants a second, expected a "
                   "longer `period` with a larger `count`",
                   format_number(LIMIT_INSTANTS_PER_S).text);
    }
}

Value *load_combine(const Field *parts, bool multiply)
{
    Load *load = load_new(
        (Load){.parts = g_ptr_array_new_with_free_func((GDestroyNotify)load_unref), .multiply = multiply});
    g_autoptr(Value) value = value_new_opaque(field_origin(parts), &LOAD_TYPE, load);
    for (size_t i = 0; i < field_count(parts); i++) {
        const Field field = field_root(value_at(parts->value, i), parts->key, parts->error);
        const Load *part = load_read(&field);
        if (!part) {
            return NULL;
        }
        g_ptr_array_add(load->parts, (Load *)part);
        if (multiply && load->facts.has_impulses && part->facts.has_impulses) {
            field_fail(parts, "two factors have bursts or evenly timed requests, expected at most one");
        }
        add_facts(&load->facts, &part->facts);
        load->facts.operators += i > 0;
    }
    check_size(load, parts);
    return field_ok(parts) ? g_steal_pointer(&value) : NULL;
}

const LoadFacts *load_facts(const Load *load)
{
    return &load->facts;
}

void load_list_functions(const Load *load, GHashTable *scripts)
{
    if (load->function) {
        g_hash_table_add(scripts, (Script *)function_script(load->function));
    }
    for (guint i = 0; load->parts && i < load->parts->len; i++) {
        load_list_functions(load->parts->pdata[i], scripts);
    }
}

void load_list_assumptions(const Load *load, GPtrArray *assumptions)
{
    if (load->assumption &&
        !g_ptr_array_find_with_equal_func(assumptions, load->assumption, g_str_equal, NULL)) {
        g_ptr_array_add(assumptions, load->assumption);
    }
    for (guint i = 0; load->parts && i < load->parts->len; i++) {
        load_list_assumptions(load->parts->pdata[i], assumptions);
    }
}

const Curve *load_curve(const Load *load, TimeMs duration_ms, GError **error)
{
    if (load->curve) {
        return curve_ref(load->curve);
    }
    if (load->function) {
        return function_tabulate(load->function, duration_ms / SECOND_MS, error);
    }
    g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func((GDestroyNotify)curve_unref);
    for (guint i = 0; i < load->parts->len; i++) {
        const Curve *curve = load_curve(load->parts->pdata[i], duration_ms, error);
        if (!curve) {
            return NULL;
        }
        g_ptr_array_add(curves, (Curve *)curve);
    }
    return (load->multiply ? curve_product : curve_sum)((const Curve *const *)curves->pdata, curves->len);
}
