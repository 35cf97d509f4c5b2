/* Steady states on a grid of loads, each measured when it is first asked for.
 *
 * An entry is a pure function of its key and its place, so all runs and threads of a command may share it,
 * and no result depends on who asked first. */
#pragma once

#include "models/traffic/flow/steady_state.h"

/* The grid is geometric in the odds u / (1 - u) of the utilization u. The wait in a queue grows about
 * linearly with those, so it can be interpolated between few entries. */
enum {
    STEADY_ENTRIES_PER_OCTAVE = 3,
    STEADY_EVEN_ODDS = 20 * STEADY_ENTRIES_PER_OCTAVE, /* the entry at half of the capacity */
    STEADY_ENTRIES = STEADY_EVEN_ODDS + 8 * STEADY_ENTRIES_PER_OCTAVE + 1,
};

static inline double steady_odds(int entry)
{
    return exp2((double)(entry - STEADY_EVEN_ODDS) / STEADY_ENTRIES_PER_OCTAVE);
}

/* The last entry at or below those odds, or the first. */
static inline int steady_entry_below(double odds)
{
    const double entry = floor(log2(odds) * STEADY_ENTRIES_PER_OCTAVE) + STEADY_EVEN_ODDS;
    return (int)CLAMP(entry, 0, STEADY_ENTRIES - 1);
}

typedef struct SteadyTable SteadyTable;

/* All tables of a command. */
typedef struct SteadyTables SteadyTables;

SteadyTables *steady_tables_new(void);
SteadyTables *steady_tables_ref(SteadyTables *tables);
void steady_tables_unref(SteadyTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SteadyTables, steady_tables_unref)

/* Gives a reference. */
SteadyTable *steady_tables_get(SteadyTables *tables, const SteadyKey *key);
void steady_table_unref(SteadyTable *table);

/* It lives as long as the table. NULL if the pod does not settle there. */
const SteadyState *steady_table_entry(SteadyTable *table, int entry);
