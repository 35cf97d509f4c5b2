#include "sim/output/run/tiers_screen.h"

#include "sim/spec/format.h"
#include "sim/spec/services.h"

#define INDENT "\u00a0\u00a0" /* no-break spaces, which a page keeps */

typedef struct {
    const Result *result;
    GArray *lines;
    size_t *line_of; /* by service: its first line, or SIZE_MAX */
} Tree;

static void add_line(const Tree *tree, TierLine line)
{
    const size_t index = tree->lines->len;
    line.repeated = tree->line_of[line.service] != SIZE_MAX;
    g_array_append_val(tree->lines, line);
    if (line.repeated) {
        return;
    }
    tree->line_of[line.service] = index;
    if (line.service >= tree->result->workload_count) {
        return;
    }
    const WorkloadResult *caller = &tree->result->workloads[line.service];
    const ServerModel *model = service_model(tree->result->spec, line.service);
    for (size_t i = 0; i < caller->call_count; i++) {
        add_line(tree, (TierLine){model->calls[i].callee, line.depth + 1, index, &caller->calls[i], false});
    }
}

/* With the lines of its callers, or not at all. Returns the room that is left. */
static size_t keep_line(const GArray *lines, bool *kept, size_t index, size_t room)
{
    size_t needed = 0;
    for (size_t at = index; !kept[at]; at = g_array_index(lines, TierLine, at).parent) {
        needed++;
        if (g_array_index(lines, TierLine, at).depth == 0) {
            break;
        }
    }
    if (needed > room) {
        return room;
    }
    for (size_t at = index; !kept[at]; at = g_array_index(lines, TierLine, at).parent) {
        kept[at] = true;
    }
    return room - needed;
}

GArray *tiers_tree(const Result *result, const GPtrArray *ranked, size_t most)
{
    const Spec *spec = result->spec;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(TierLine));
    g_autofree size_t *line_of = g_new(size_t, service_count(spec));
    for (size_t i = 0; i < service_count(spec); i++) {
        line_of[i] = SIZE_MAX;
    }
    for (size_t i = 0; i < service_count(spec); i++) {
        const size_t service = spec->call_order[i];
        if (line_of[service] == SIZE_MAX && service < spec->workload_count) {
            add_line(&(Tree){result, all, line_of}, (TierLine){.service = service, .parent = all->len});
        }
    }
    g_autofree bool *kept = g_new0(bool, all->len);
    size_t room = most;
    for (guint i = 0; i < ranked->len; i++) {
        room =
            keep_line(all, kept, line_of[(const WorkloadResult *)ranked->pdata[i] - result->workloads], room);
    }
    for (guint i = 0; i < all->len; i++) {
        room = keep_line(all, kept, i, room);
    }
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(TierLine));
    g_autofree size_t *moved_to = g_new0(size_t, all->len);
    for (guint i = 0; i < all->len; i++) {
        if (kept[i]) {
            TierLine line = g_array_index(all, TierLine, i);
            moved_to[i] = lines->len;
            line.parent = moved_to[line.parent];
            g_array_append_val(lines, line);
        }
    }
    return lines;
}

void tiers_add_cells(Table *table, const Result *result, const TierLine *line)
{
    g_autoptr(GString) indent = g_string_new(NULL);
    for (int depth = 1; depth <= line->depth; depth++) {
        g_string_append(indent, depth < line->depth ? INDENT : "└ ");
    }
    table_add(table, line->repeated ? STYLE_FAINT : STYLE_PLAIN, "%s%s%s", indent->str,
              service_name(result->spec, line->service), line->repeated ? " (again)" : "");
    table_add(table, STYLE_PLAIN, "%s", line->call ? format_percent(line->call->latency_share).text : "");
}

void tiers_draw_latency(Screen *screen, const WorkloadResult *workload, int column)
{
    if (workload->call_count == 0 || isnan(workload->calls[0].latency_share)) {
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    double own_share = 1;
    for (size_t i = 0; i < workload->call_count; i++) {
        const CallResult *call = &workload->calls[i];
        g_string_append_printf(text, "%s in calls to %s", format_percent(call->latency_share).text, call->to);
        if (call->totals.pool_wait_s > 0) {
            g_string_append_printf(text, " (a try waited %s for the pool, on average)",
                                   format_duration(call->totals.pool_wait_s / call->totals.tries).text);
        }
        g_string_append(text, ", ");
        own_share -= call->latency_share;
    }
    screen_row(screen, STYLE_PLAIN, "time spent", column, "%s%s in %s itself, queueing included", text->str,
               format_percent(fmax(own_share, 0)).text, workload->name);
}

static int32_t connection_limit(const Result *result, const DependencyResult *dependency)
{
    return result->spec->dependencies[dependency - result->dependencies].model.max_connections;
}

/* The larger share of its two limits. */
static double pressure_on(const Result *result, const DependencyResult *dependency)
{
    return fmax(dependency->utilization,
                (double)dependency->connections.most_wanted / MAX(connection_limit(result, dependency), 1));
}

static int pressed_first(const void *first, const void *second, void *result)
{
    const double a = pressure_on(result, *(const DependencyResult *const *)first);
    const double b = pressure_on(result, *(const DependencyResult *const *)second);
    return (b > a) - (b < a);
}

static void draw_dependency(Screen *screen, const Result *result, const DependencyResult *dependency,
                            int column)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (isnan(dependency->utilization)) {
        g_string_printf(text, "%s at once on average", format_number(dependency->busy_mean).text);
    } else {
        g_string_printf(text, "%s mean utilization", format_percent(dependency->utilization).text);
    }
    if (!isnan(dependency->latency.p95_s)) {
        g_string_append_printf(text, ", p95 %s", format_duration(dependency->latency.p95_s).text);
    }
    const ConnectionTotals *connections = &dependency->connections;
    const bool lacked = connections->most_wanted > connections->most_open;
    g_string_append_printf(text, "; up to %s",
                           format_count((double)connections->most_open, "connection").text);
    if (connection_limit(result, dependency) != SERVER_UNLIMITED) {
        g_string_append_printf(text, " of %d", connection_limit(result, dependency));
    }
    if (lacked) {
        g_string_append_printf(text, ", and %s wanted", format_number((double)connections->most_wanted).text);
    }
    screen_row(screen, lacked ? STYLE_BAD : STYLE_PLAIN, "dependency", column, "%s: %s", dependency->name,
               text->str);
}

size_t tiers_draw_dependencies(Screen *screen, const Result *result, size_t most, int column)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (size_t i = 0; i < result->dependency_count; i++) {
        g_ptr_array_add(ranked, &result->dependencies[i]);
    }
    g_ptr_array_sort_with_data(ranked, pressed_first, (void *)result);
    const size_t shown = MIN(ranked->len, most);
    for (size_t i = 0; i < shown; i++) {
        draw_dependency(screen, result, ranked->pdata[i], column);
    }
    return ranked->len - shown;
}
