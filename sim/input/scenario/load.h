/* A load as the user wrote it: a number, a function(t), a curve, or sums and products of them. It becomes a
 * curve only when the run's duration is known, since functions are tabulated. Immutable; threads may share
 * it. */
#pragma once

#include "models/traffic/curve.h"
#include "sim/input/document/field.h"
#include "sim/input/trace/trace.h"

typedef struct Load Load;

/* What a run needs to know beside the rates. */
typedef struct {
    double shown_s;         /* by then it has done all that it does, or two rounds of it */
    double trace_s;         /* the length of the longest trace in it; 0 without one */
    const char *trace_file; /* of that trace; interned */
    double trace_step_s;
    bool dated;
    int64_t starts_at_unix_s;
    bool by_the_clock;
    bool has_impulses;
    size_t operators;      /* additions and multiplications */
    double instants_per_s; /* of its evenly timed requests */
} LoadFacts;

/* Takes over `curve`. `assumption` may be NULL. */
Value *load_from_curve(Origin origin, const Curve *curve, LoadFacts facts, const char *assumption);
Value *load_from_trace(Origin origin, const TraceOptions *options, GError **error);

/* Another value for the same curve. */
Value *load_again(const Value *curve);

/* The sum or the product of a list of loads. NULL after a mistake. */
Value *load_combine(const Field *parts, bool multiply);

/* Adds the names of the series of the traces in a load. They stay the load's. */
void load_list_series(const Value *load, GPtrArray *names);

/* The same load, with only those of its series. */
Value *load_of_series(const Value *load, GPtrArray *names);

/* What a load under that key counts, for messages. `key` may be NULL. */
const char *load_unit(const char *key);

/* A reference to the load in a field that is present. NULL after a mistake. */
const Load *load_read(const Field *field);
const Load *load_ref(const Load *load);
void load_unref(const Load *load);

const LoadFacts *load_facts(const Load *load);

/* Adds the functions in it to a set of their scripts. */
void load_list_functions(const Load *load, GHashTable *scripts);

/* Adds the sentences that are not yet in `assumptions`. They stay the load's. */
void load_list_assumptions(const Load *load, GPtrArray *assumptions);

/* A reference to its curve; NULL if a function fails. */
const Curve *load_curve(const Load *load, TimeMs duration_ms, GError **error);
