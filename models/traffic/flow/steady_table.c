#include "models/traffic/flow/steady_table.h"

#include "models/base/random.h"

enum {
    MOST_TABLES = 2048 /* some 100 MiB; a long sweep over an app's own settings would go on adding */
};

typedef struct {
    GMutex lock; /* held while it is measured, so that another thread waits and does not measure it again */
    bool measured;
    SteadyState *state;
} Entry;

struct SteadyTable {
    SteadyKey key;
    Entry entries[STEADY_ENTRIES];
};

struct SteadyTables {
    GMutex lock;
    GHashTable *by_key;
};

static guint hash_key(gconstpointer key)
{
    return (guint)steady_key_hash(key);
}

static gboolean keys_equal(gconstpointer one, gconstpointer other)
{
    return steady_key_equal(one, other);
}

static void clear_table(gpointer data)
{
    SteadyTable *table = data;
    for (int i = 0; i < STEADY_ENTRIES; i++) {
        g_mutex_clear(&table->entries[i].lock);
        steady_state_free(table->entries[i].state);
    }
}

void steady_table_unref(SteadyTable *table)
{
    g_atomic_rc_box_release_full(table, clear_table);
}

SteadyTables *steady_tables_new(void)
{
    SteadyTables *tables = g_atomic_rc_box_new0(SteadyTables);
    g_mutex_init(&tables->lock);
    tables->by_key = g_hash_table_new_full(hash_key, keys_equal, NULL, (GDestroyNotify)steady_table_unref);
    return tables;
}

SteadyTables *steady_tables_ref(SteadyTables *tables)
{
    return g_atomic_rc_box_acquire(tables);
}

static void clear_tables(gpointer data)
{
    SteadyTables *tables = data;
    g_mutex_clear(&tables->lock);
    g_hash_table_unref(tables->by_key);
}

void steady_tables_unref(SteadyTables *tables)
{
    g_atomic_rc_box_release_full(tables, clear_tables);
}

static SteadyTable *table_new(const SteadyKey *key)
{
    SteadyTable *table = g_atomic_rc_box_new0(SteadyTable);
    table->key = *key;
    for (int i = 0; i < STEADY_ENTRIES; i++) {
        g_mutex_init(&table->entries[i].lock);
    }
    return table;
}

SteadyTable *steady_tables_get(SteadyTables *tables, const SteadyKey *key)
{
    g_mutex_lock(&tables->lock);
    SteadyTable *table = g_hash_table_lookup(tables->by_key, key);
    if (!table) {
        if (g_hash_table_size(tables->by_key) >= MOST_TABLES) {
            g_hash_table_remove_all(tables->by_key);
        }
        table = table_new(key);
        g_hash_table_insert(tables->by_key, &table->key, table);
    }
    table = g_atomic_rc_box_acquire(table);
    g_mutex_unlock(&tables->lock);
    return table;
}

/* Each place has a seed of its own, so that the errors of neighbours cancel. All tables share those seeds,
 * so that two settings are compared on the same draws. */
static const SteadyState *measure_and_unlock(SteadyTable *table, int entry)
{
    Entry *slot = &table->entries[entry];
    if (!slot->measured) {
        const double odds = steady_odds(entry);
        slot->state = steady_state_measure(&table->key, odds / (1 + odds),
                                           random_key((uint64_t)entry, "", "steady state"));
        slot->measured = true;
    }
    const SteadyState *state = slot->state;
    g_mutex_unlock(&slot->lock);
    return state;
}

/* Runs that are alike want the same entries in the same order. So rather than wait for another thread,
 * measure a neighbour, which both are likely to want next. */
const SteadyState *steady_table_entry(SteadyTable *table, int entry)
{
    g_assert(entry >= 0 && entry < STEADY_ENTRIES);
    if (!g_mutex_trylock(&table->entries[entry].lock)) {
        for (int near = MAX(entry - 1, 0); near <= MIN(entry + 1, STEADY_ENTRIES - 1); near++) {
            if (g_mutex_trylock(&table->entries[near].lock)) {
                measure_and_unlock(table, near);
            }
        }
        g_mutex_lock(&table->entries[entry].lock);
    }
    return measure_and_unlock(table, entry);
}
