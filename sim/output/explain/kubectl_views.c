#include "sim/output/explain/kubectl_views.h"

#include <inttypes.h>
#include <string.h>

#include "models/autoscalers/hpa_text.h"
#include "sim/output/formats/plain_text.h"
#include "sim/record/metric.h"

enum {
    GET_GAP = 3,
    GET_WIDTH_LEAST = 6,
    GET_METRICS_MOST = 2,
    DESCRIBE_GAP = 2,
    EVENTS_MOST = 8,
};

ShortText kubectl_age(TimeMs age_ms)
{
    static const struct {
        TimeMs below_ms, unit_ms, part_ms;
        char unit, part;
    } FORMS[] = {
        {2 * MINUTE_MS, SECOND_MS, 0, 's', 0}, {10 * MINUTE_MS, MINUTE_MS, SECOND_MS, 'm', 's'},
        {3 * HOUR_MS, MINUTE_MS, 0, 'm', 0},   {8 * HOUR_MS, HOUR_MS, MINUTE_MS, 'h', 'm'},
        {2 * DAY_MS, HOUR_MS, 0, 'h', 0},      {8 * DAY_MS, DAY_MS, HOUR_MS, 'd', 'h'},
        {TIME_NEVER, DAY_MS, 0, 'd', 0},
    };
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(FORMS) && age_ms >= FORMS[i].below_ms) {
        i++;
    }
    const int64_t whole = age_ms / FORMS[i].unit_ms;
    const int64_t part = FORMS[i].part_ms ? age_ms % FORMS[i].unit_ms / FORMS[i].part_ms : 0;
    ShortText age;
    if (part > 0) {
        g_snprintf(age.text, sizeof age.text, "%" PRId64 "%c%" PRId64 "%c", whole, FORMS[i].unit, part,
                   FORMS[i].part);
    } else {
        g_snprintf(age.text, sizeof age.text, "%" PRId64 "%c", whole, FORMS[i].unit);
    }
    return age;
}

static int width_of(const char *text)
{
    g_autofree char *plain = plain_text(text);
    return plain_text_width(plain);
}

static char *reference_of(const WorkloadSpec *workload)
{
    const char *slash = strrchr(workload->name, '/');
    return g_strconcat(workload->kind, "/", slash ? slash + 1 : workload->name, NULL);
}

static char *target_of(const HpaMetric *metric)
{
    if (metric->target_type == HPA_TARGET_UNUSABLE) {
        return g_strdup("<unset>");
    }
    return g_strconcat(metric_target_as_written(metric, metric->target).text,
                       metric->target_type == HPA_TARGET_UTILIZATION ? "%" : "", NULL);
}

static char *current_of(const KeptSync *sync, size_t index, bool with_amount)
{
    const HpaMetric *metric = &sync->hpa->spec.metrics[index];
    if (!sync->proposals || sync->proposals[index].failure != HPA_FAILURE_NONE) {
        return g_strdup("<unknown>");
    }
    const HpaProposal *proposal = &sync->proposals[index];
    const QuantityText amount = quantity_format(proposal->value_milli, hpa_metric_is_memory(metric));
    if (metric->target_type != HPA_TARGET_UTILIZATION) {
        return g_strdup(amount.text);
    }
    return with_amount ? g_strdup_printf("%d%% (%s)", proposal->utilization_percent, amount.text)
                       : g_strdup_printf("%d%%", proposal->utilization_percent);
}

static char *targets_of(const KeptSync *sync)
{
    const HpaSpec *spec = &sync->hpa->spec;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(spec->metric_count, (size_t)GET_METRICS_MOST); i++) {
        const HpaMetric *metric = &spec->metrics[i];
        const bool named = hpa_metric_is_resource(metric);
        const bool shared =
            !named && metric->source != HPA_SOURCE_PODS && metric->target_type == HPA_TARGET_AVERAGE_VALUE;
        g_autofree char *current = current_of(sync, i, false);
        g_autofree char *target = target_of(metric);
        g_string_append_printf(text, "%s%s%s%s/%s%s", i > 0 ? ", " : "", named ? metric->name : "",
                               named ? ": " : "", current, target, shared ? " (avg)" : "");
    }
    if (spec->metric_count > GET_METRICS_MOST) {
        g_string_append_printf(text, " + %zu more...", spec->metric_count - GET_METRICS_MOST);
    }
    return g_string_free(text, FALSE);
}

void kubectl_draw_get(Screen *screen, const Moment *moment, const KeptSync *sync)
{
    static const char *const HEADINGS[] = {"NAME",    "REFERENCE", "TARGETS", "MINPODS",
                                           "MAXPODS", "REPLICAS",  "AGE"};
    const HpaSpec *spec = &sync->hpa->spec;
    g_autofree char *reference = reference_of(sync->workload);
    g_autofree char *targets = targets_of(sync);
    g_autofree char *least = g_strdup_printf("%d", spec->min_replicas);
    g_autofree char *most = g_strdup_printf("%d", spec->max_replicas);
    g_autofree char *replicas = g_strdup_printf("%d", sync->decision.before);
    const ShortText age = kubectl_age(moment->at_ms);
    const char *const cells[] = {spec->name, reference, targets, least, most, replicas, age.text};
    for (int row = 0; row < 2; row++) {
        int edge = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
            screen_move_to(screen, edge);
            screen_put(screen, STYLE_PLAIN, "%s", row == 0 ? HEADINGS[i] : cells[i]);
            const int width = MAX(width_of(HEADINGS[i]), width_of(cells[i])) + GET_GAP;
            edge += MAX(width, GET_WIDTH_LEAST);
        }
        screen_end_line(screen);
    }
}

static char *metric_label(const HpaMetric *metric)
{
    if (hpa_metric_is_resource(metric)) {
        g_autofree char *container = metric->source == HPA_SOURCE_CONTAINER_RESOURCE
                                         ? g_strdup_printf(" of container \"%s\"", metric->container)
                                         : g_strdup("");
        return g_strdup_printf(
            "  resource %s%s on pods%s:", metric->name, container,
            metric->target_type == HPA_TARGET_UTILIZATION ? "  (as a percentage of request)" : "");
    }
    if (metric->source == HPA_SOURCE_PODS) {
        return g_strdup_printf("  \"%s\" on pods:", metric->name);
    }
    const char *average = metric->target_type == HPA_TARGET_AVERAGE_VALUE ? " average" : "";
    if (metric->source == HPA_SOURCE_OBJECT) {
        return g_strdup_printf("  \"%s\" on %s/%s (target%s value):", metric->name, metric->object_kind,
                               metric->object_name, average);
    }
    return g_strdup_printf("  \"%s\" (target%s value):", metric->name, average);
}

/* Takes over the value. */
static void add_field(GPtrArray *fields, const char *label, char *value)
{
    g_ptr_array_add(fields, g_strdup(label));
    g_ptr_array_add(fields, value);
}

/* Draws the labels and values that have gathered, in two columns, and forgets them. */
static void flush_fields(Screen *screen, GPtrArray *fields)
{
    int edge = 0;
    for (guint i = 0; i < fields->len; i += 2) {
        edge = MAX(edge, width_of(fields->pdata[i]) + DESCRIBE_GAP);
    }
    for (guint i = 0; i < fields->len; i += 2) {
        screen_put(screen, STYLE_PLAIN, "%s", (const char *)fields->pdata[i]);
        screen_move_to(screen, edge);
        screen_line(screen, STYLE_PLAIN, "%s", (const char *)fields->pdata[i + 1]);
    }
    g_ptr_array_set_size(fields, 0);
}

static void draw_rules(Screen *screen, const char *heading, const HpaRules *rules)
{
    static const char *const SELECTS[] = {
        [HPA_SELECT_MAX] = "Max", [HPA_SELECT_MIN] = "Min", [HPA_SELECT_DISABLED] = "Disabled"};
    screen_line(screen, STYLE_PLAIN, "%s", heading);
    if (rules->has_window) {
        screen_line(screen, STYLE_PLAIN, "    Stabilization Window: %" PRId64 " seconds",
                    rules->window_ms / SECOND_MS);
    }
    screen_line(screen, STYLE_PLAIN, "    Select Policy: %s", SELECTS[rules->select]);
    screen_line(screen, STYLE_PLAIN, "    Policies:");
    g_autoptr(Table) table = table_new("www");
    for (size_t i = 0; i < rules->policy_count; i++) {
        const HpaPolicy *policy = &rules->policies[i];
        table_add(table, STYLE_PLAIN, "    - Type: %s", policy->type == HPA_POLICY_PODS ? "Pods" : "Percent");
        table_add(table, STYLE_PLAIN, "Value: %d", policy->value);
        table_add(table, STYLE_PLAIN, "Period: %" PRId64 " seconds", policy->period_ms / SECOND_MS);
    }
    table_draw(table, screen);
}

static void add_headings(Table *table, const char *const *headings)
{
    for (size_t i = 0; headings[i]; i++) {
        table_add(table, STYLE_PLAIN, "%s", headings[i]);
    }
    for (size_t i = 0; headings[i]; i++) {
        table_add(table, STYLE_PLAIN, "%.*s", (int)strlen(headings[i]), "-------");
    }
}

static void draw_conditions(Screen *screen, const KeptSync *sync)
{
    screen_line(screen, STYLE_PLAIN, "Conditions:");
    g_autoptr(Table) table = table_new("wwww");
    add_headings(table, (const char *const[]){"Type", "Status", "Reason", "Message", NULL});
    for (size_t i = 0; i < sync->condition_count; i++) {
        const KeptCondition *kept = &sync->conditions[i];
        const HpaCondition *condition = &sync->decision.conditions[kept->type];
        table_add(table, STYLE_PLAIN, "%s", hpa_condition_name(kept->type));
        table_add(table, STYLE_PLAIN, "%s", condition->status ? "True" : "False");
        table_add(table, STYLE_PLAIN, "%s", hpa_reason_name(condition->reason));
        table_add(table, STYLE_PLAIN, "%s", kept->message);
    }
    table_draw(table, screen);
}

static void draw_events(Screen *screen, const GPtrArray *events, TimeMs now_ms)
{
    if (events->len == 0) {
        screen_line(screen, STYLE_PLAIN, "Events:  <none>");
        return;
    }
    screen_line(screen, STYLE_PLAIN, "Events:");
    g_autoptr(Table) table = table_new("wwwww");
    add_headings(table, (const char *const[]){"Type", "Reason", "Age", "From", "Message", NULL});
    const guint hidden = screen->style.full || events->len <= EVENTS_MOST ? 0 : events->len - EVENTS_MOST;
    for (guint i = hidden; i < events->len; i++) {
        const KeptEvent *event = events->pdata[i];
        const ShortText age = kubectl_age(now_ms - event->last_ms);
        table_add(table, event->warning ? STYLE_WARNING : STYLE_PLAIN, "%s",
                  event->warning ? "Warning" : "Normal");
        table_add(table, STYLE_PLAIN, "%s", event->reason);
        if (event->count > 1) {
            table_add(table, STYLE_PLAIN, "%s (x%" PRId64 " over %s)", age.text, event->count,
                      kubectl_age(now_ms - event->first_ms).text);
        } else {
            table_add(table, STYLE_PLAIN, "%s", age.text);
        }
        table_add(table, STYLE_PLAIN, "horizontal-pod-autoscaler");
        table_add(table, STYLE_PLAIN, "%s", event->message);
    }
    table_draw(table, screen);
    if (hidden > 0) {
        screen_wrap(screen, STYLE_FAINT, 2, "and %u earlier, which --full shows", hidden);
    }
}

void kubectl_draw_describe(Screen *screen, const Moment *moment, const KeptSync *sync)
{
    const HpaSpec *spec = &sync->hpa->spec;
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    add_field(fields, "Name:", g_strdup(spec->name));
    add_field(fields, "Namespace:", g_strdup(moment->spec->namespaces[sync->workload->namespace_index].name));
    add_field(fields, "Reference:", reference_of(sync->workload));
    add_field(fields, "Metrics:", g_strdup("( current / target )"));
    for (size_t i = 0; i < spec->metric_count; i++) {
        g_autofree char *label = metric_label(&spec->metrics[i]);
        g_autofree char *current = current_of(sync, i, true);
        g_autofree char *target = target_of(&spec->metrics[i]);
        add_field(fields, label, g_strconcat(current, " / ", target, NULL));
    }
    add_field(fields, "Min replicas:", g_strdup_printf("%d", spec->min_replicas));
    add_field(fields, "Max replicas:", g_strdup_printf("%d", spec->max_replicas));
    if (spec->has_behavior) {
        flush_fields(screen, fields);
        screen_line(screen, STYLE_PLAIN, "Behavior:");
        draw_rules(screen, "  Scale Up:", &spec->up);
        draw_rules(screen, "  Scale Down:", &spec->down);
    }
    g_autofree char *pods = g_strconcat(sync->workload->kind, " pods:", NULL);
    add_field(
        fields, pods,
        g_strdup_printf("%d current / %d desired", sync->decision.before, sync->decision.desired_replicas));
    flush_fields(screen, fields);
    draw_conditions(screen, sync);
    draw_events(screen, sync->events, moment->at_ms);
}
