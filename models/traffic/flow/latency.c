#include "models/traffic/flow/latency.h"

#include <string.h>

#include "models/base/random.h"
#include "models/traffic/flow/shapes.h"

/* A run of steps tends to meet the same points, in these roles. */
typedef enum {
    ROLE_NO_WAIT,
    ROLE_BELOW,
    ROLE_ABOVE,
    ROLES
} Role;

enum {
    MOST_POINTS = 2048,
    MANTISSA_BITS = 52,
};

#define NARROWEST_SHAPE 4096.0 /* mean² / variance, beyond which a wait counts as constant */
#define BROADEST_SHAPE 0.25

/* A wait and a CPU time, rounded to the grid. */
typedef struct {
    double mean_s;
    double shape; /* mean² / variance; 0: constant */
    double room;  /* from the mean to the limit, in means; 0: no limit */
    double burn_s;
} PointKey;

/* The distribution of latency at a point. It is a function of the first three fields, and lives for as long
 * as a point uses it. */
typedef struct {
    PointKey key;
    Dist cpu, io;
    LatencyShapes *home;
    int users;
    double lowest_s, highest_s;
    double *shares;
} Shape;

struct LatencyShapes {
    GHashTable *set; /* of Shape */
};

typedef struct {
    PointKey key;
    double count; /* since it was last taken */
    Shape *shape; /* NULL until then */
} Point;

struct Latencies {
    Dist cpu, io;
    LatencyShapes *shapes;
    GHashTable *points;   /* PointKey -> Point, owned */
    Point *recent[ROLES]; /* in front of the table */
    GPtrArray *counted;   /* the points with a count */
    Histogram done;
    double work_burn_s; /* for which `work` holds; NAN at first */
    Histogram work;     /* CPU + I/O */
};

typedef union {
    double value;
    uint64_t bits;
} Bits;

/* The grid has 2^`digits` points in an octave. */
static double grid_below(double value, int digits)
{
    return (Bits){.bits = (Bits){value}.bits & (UINT64_MAX << (MANTISSA_BITS - digits))}.value;
}

static double grid_next(double point, int digits)
{
    return (Bits){.bits = (Bits){point}.bits + (UINT64_C(1) << (MANTISSA_BITS - digits))}.value;
}

static double grid_nearest(double value, int digits)
{
    return grid_below(grid_next(value, digits + 1), digits);
}

static guint hash_key(gconstpointer data)
{
    const PointKey *key = data;
    return (guint)random_mix((Bits){key->mean_s}.bits + ((Bits){key->shape}.bits >> 16) +
                             ((Bits){key->room}.bits >> 32) + (Bits){key->burn_s}.bits * 3);
}

static inline gboolean keys_equal(gconstpointer one, gconstpointer other)
{
    const PointKey *a = one;
    const PointKey *b = other;
    return a->mean_s == b->mean_s && a->shape == b->shape && a->room == b->room && a->burn_s == b->burn_s;
}

static bool dists_equal(const Dist *a, const Dist *b)
{
    return a->kind == b->kind && a->mean_s == b->mean_s && a->cv == b->cv;
}

static guint hash_shape(gconstpointer data)
{
    const Shape *shape = data;
    return hash_key(&shape->key) ^ (guint)random_mix((Bits){shape->io.mean_s}.bits);
}

static gboolean shapes_equal(gconstpointer one, gconstpointer other)
{
    const Shape *a = one;
    const Shape *b = other;
    return keys_equal(&a->key, &b->key) && dists_equal(&a->cpu, &b->cpu) && dists_equal(&a->io, &b->io);
}

static void free_shape(gpointer shape)
{
    g_free(((Shape *)shape)->shares);
    g_free(shape);
}

LatencyShapes *latency_shapes_new(void)
{
    LatencyShapes *shapes = g_rc_box_new(LatencyShapes);
    shapes->set = g_hash_table_new_full(hash_shape, shapes_equal, free_shape, NULL);
    return shapes;
}

static void clear_shapes(gpointer shapes)
{
    g_hash_table_unref(((LatencyShapes *)shapes)->set);
}

void latency_shapes_unref(LatencyShapes *shapes)
{
    g_rc_box_release_full(shapes, clear_shapes);
}

static void free_point(gpointer point)
{
    Shape *shape = ((Point *)point)->shape;
    if (shape && --shape->users == 0) {
        g_hash_table_remove(shape->home->set, shape);
    }
    g_free(point);
}

Latencies *latencies_new(LatencyShapes *shapes)
{
    Latencies *latencies = g_new0(Latencies, 1);
    latencies->shapes = shapes ? g_rc_box_acquire(shapes) : latency_shapes_new();
    latencies->points = g_hash_table_new_full(hash_key, keys_equal, NULL, free_point);
    latencies->counted = g_ptr_array_new();
    latencies->work_burn_s = NAN;
    return latencies;
}

void latencies_free(Latencies *latencies)
{
    g_hash_table_unref(latencies->points);
    latency_shapes_unref(latencies->shapes);
    g_ptr_array_unref(latencies->counted);
    g_free(latencies);
}

static const Histogram *work_for(Latencies *latencies, double burn_s)
{
    if (latencies->work_burn_s != burn_s) {
        Histogram cpu = {0};
        Histogram io = {0};
        shape_of_dist(&cpu, &latencies->cpu, burn_s);
        shape_of_dist(&io, &latencies->io, latencies->io.mean_s);
        histogram_clear(&latencies->work);
        shape_of_sum(&latencies->work, &cpu, &io);
        latencies->work_burn_s = burn_s;
    }
    return &latencies->work;
}

static void work_out_shares(Latencies *latencies, Shape *shape)
{
    const PointKey *key = &shape->key;
    Histogram wait = {0};
    Histogram latency = {0};
    shape_of_wait(&wait, key->mean_s, key->shape > 0 ? key->mean_s * key->mean_s / key->shape : 0,
                  key->room > 0 ? key->mean_s * (1 + key->room) : INFINITY);
    shape_of_sum(&latency, &wait, work_for(latencies, key->burn_s));
    shape->lowest_s = latency.lowest_s;
    shape->highest_s = latency.highest_s;
    shape->shares =
        g_memdup2(&latency.buckets[latency.first], (size_t)(latency.end - latency.first) * sizeof(double));
}

static Shape *use_shape(Latencies *latencies, const PointKey *key)
{
    const Shape wanted = {.key = *key, .cpu = latencies->cpu, .io = latencies->io, .home = latencies->shapes};
    Shape *shape = g_hash_table_lookup(latencies->shapes->set, &wanted);
    if (!shape) {
        shape = g_memdup2(&wanted, sizeof wanted);
        work_out_shares(latencies, shape);
        g_hash_table_add(latencies->shapes->set, shape);
    }
    shape->users++;
    return shape;
}

static void spread_counts(Latencies *latencies, Histogram *into)
{
    for (guint i = 0; i < latencies->counted->len; i++) {
        Point *point = latencies->counted->pdata[i];
        if (!point->shape) {
            point->shape = use_shape(latencies, &point->key);
        }
        histogram_add_shares(into, point->shape->lowest_s, point->shape->highest_s, point->shape->shares,
                             point->count);
        point->count = 0;
    }
    g_ptr_array_set_size(latencies->counted, 0);
}

static void forget_points(Latencies *latencies)
{
    spread_counts(latencies, &latencies->done);
    g_hash_table_remove_all(latencies->points);
    memset(latencies->recent, 0, sizeof latencies->recent);
    latencies->work_burn_s = NAN;
}

void latencies_configure(Latencies *latencies, const Service *service)
{
    forget_points(latencies);
    latencies->cpu = service->cpu_per_request;
    latencies->io = service->wait_per_request;
}

static Point *find_point(Latencies *latencies, const PointKey *key)
{
    Point *point = g_hash_table_lookup(latencies->points, key);
    if (!point) {
        if (g_hash_table_size(latencies->points) >= MOST_POINTS) {
            forget_points(latencies);
        }
        point = g_new0(Point, 1);
        point->key = *key;
        g_hash_table_insert(latencies->points, &point->key, point);
    }
    return point;
}

static inline void count_at(Latencies *latencies, Role role, const PointKey *key, double count)
{
    if (count <= 0) {
        return;
    }
    Point **recent = &latencies->recent[role];
    if (!*recent || !keys_equal(&(*recent)->key, key)) {
        *recent = find_point(latencies, key);
    }
    if ((*recent)->count == 0) {
        g_ptr_array_add(latencies->counted, *recent);
    }
    (*recent)->count += count;
}

static bool is_constant(const Dist *dist)
{
    return dist->cv == 0 || dist->mean_s == 0;
}

/* The count is shared between the two nearest means. */
static inline void count_around(Latencies *latencies, PointKey key, int digits, double count)
{
    const double mean_s = key.mean_s;
    key.mean_s = grid_below(mean_s, digits);
    const double next_s = grid_next(key.mean_s, digits);
    const double count_above = count * (mean_s - key.mean_s) / (next_s - key.mean_s);
    count_at(latencies, ROLE_BELOW, &key, count - count_above);
    key.mean_s = next_s;
    count_at(latencies, ROLE_ABOVE, &key, count_above);
}

static inline double grid_burn_s(const Latencies *latencies, double burn_s)
{
    return is_constant(&latencies->cpu) ? burn_s : grid_nearest(burn_s, 6);
}

static inline void add_constant_wait(Latencies *latencies, double count, double wait_s, double burn_s)
{
    const double work_s = burn_s + latencies->io.mean_s;
    const PointKey key = {.mean_s = wait_s, .burn_s = grid_burn_s(latencies, burn_s)};
    if (is_constant(&latencies->cpu) && is_constant(&latencies->io)) {
        histogram_add(&latencies->done, wait_s + work_s, count);
    } else if (wait_s <= work_s / 1024) {
        count_at(latencies, ROLE_NO_WAIT, &(PointKey){.burn_s = key.burn_s}, count);
    } else {
        count_around(latencies, key, wait_s < work_s ? 2 : 6, count);
    }
}

/* The grid is as fine as the wait is narrow. */
static inline void add_random_wait(Latencies *latencies, double count, const Wait *wait, double burn_s)
{
    const double mean_s = wait->fixed_s + wait->mean_s;
    if (mean_s * mean_s >= NARROWEST_SHAPE * wait->variance_s2) {
        add_constant_wait(latencies, count, mean_s, burn_s);
        return;
    }
    PointKey key = {.mean_s = mean_s,
                    .shape = grid_nearest(MAX(mean_s * mean_s / wait->variance_s2, BROADEST_SHAPE), 2),
                    .burn_s = grid_burn_s(latencies, burn_s)};
    int digits = key.shape < 4 ? 2 : key.shape < 32 ? 3 : key.shape < 256 ? 4 : 5;
    const double room_s = wait->limit_s - wait->mean_s;
    if (room_s * room_s < 100 * wait->variance_s2) {
        key.room = grid_nearest(MAX(room_s / mean_s, 1.0 / 256), 2);
        digits = MAX(digits, 4);
    }
    count_around(latencies, key, digits, count);
}

void latencies_add(Latencies *latencies, double count, const Wait *wait, double burn_s)
{
    if (wait->share < 1) {
        add_constant_wait(latencies, count * (1 - wait->share), wait->fixed_s, burn_s);
    }
    if (wait->share > 0) {
        add_random_wait(latencies, count * wait->share, wait, burn_s);
    }
}

void latencies_take(Latencies *latencies, Histogram *into)
{
    spread_counts(latencies, into);
    histogram_merge(into, &latencies->done);
    histogram_clear(&latencies->done);
}
