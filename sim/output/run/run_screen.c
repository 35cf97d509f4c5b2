#include <string.h>

#include "sim/output/common/names.h"
#include "sim/output/common/verdict.h"
#include "sim/output/common/waterfall.h"
#include "sim/output/run/chart.h"
#include "sim/output/run/run_output.h"
#include "sim/output/run/zero_text.h"

enum {
    VALUE_COLUMN = 13,
    CHART_WORKLOADS_MOST = 8,
    FINDINGS_IN_FULL_MOST = 2, /* among more, those of level info are cut short */
    /* Past these, a screen that is not full gives the count of the rest. */
    TABLE_ROWS_MOST = 20,
    SLEEPERS_MOST = 4,
    FINDINGS_MOST = 10,
    ASSUMPTIONS_MOST = 30,
};

static void draw_verdict(Screen *screen, const Verdict *verdict)
{
    screen_verdict(screen, verdict->style, verdict->word, verdict->sentence);
}

static size_t room_for(const Screen *screen, size_t count, size_t most)
{
    return screen->style.full ? count : MIN(count, most);
}

static void draw_rest(Screen *screen, size_t count, size_t shown)
{
    if (count > shown) {
        screen_wrap(screen, STYLE_FAINT, 2, "and %s more; --full lists them all",
                    format_number((double)(count - shown)).text);
    }
}

static void draw_fact(Screen *screen, const char *label, const GString *value)
{
    if (value->len > 0) {
        screen_put(screen, STYLE_PLAIN, "  %s", label);
        screen_wrap(screen, STYLE_PLAIN, VALUE_COLUMN, "%s", value->str);
    }
}

static void append_count(GString *text, double count, const char *phrase)
{
    if (count > 0) {
        g_string_append_printf(text, "%s%s %s", text->len > 0 ? ", " : "", format_number(count).text, phrase);
    }
}

static ShortText replica_range(const WorkloadResult *workload)
{
    ShortText range;
    if (workload->replicas_min == workload->replicas_max) {
        g_snprintf(range.text, sizeof range.text, "%d", workload->replicas_min);
    } else {
        g_snprintf(range.text, sizeof range.text, "%d to %d", workload->replicas_min, workload->replicas_max);
    }
    return range;
}

static void draw_requests(Screen *screen, const WorkloadResult *workload)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_count(text, workload->served, "served");
    for (size_t i = 0; i < FAILURE_KINDS; i++) {
        append_count(text, workload->failed_by[i], FAILURE_NAMES[i].phrase);
    }
    append_count(text, workload->unfinished, "unfinished");
    append_count(text, workload->interrupted, "interrupted and put back");
    if (workload->is_queue && workload->backlog_max > 0) {
        g_string_append_printf(text, "; a backlog of up to %s", format_number(workload->backlog_max).text);
    }
    draw_fact(screen, workload->is_queue ? "jobs" : "requests", text);
    const Latency *latency = &workload->latency;
    if (!isnan(latency->p50_s)) {
        g_string_printf(text, "p50 %s, p95 %s, p99 %s", format_duration(latency->p50_s).text,
                        format_duration(latency->p95_s).text, format_duration(latency->p99_s).text);
        draw_fact(screen, "latency", text);
    }
}

static void draw_recommendations(Screen *screen, const GArray *recommendations)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; recommendations && i < recommendations->len; i++) {
        const VpaRecommendation *item = &g_array_index(recommendations, VpaRecommendation, i);
        const int64_t *target = item->target.of;
        g_string_append_printf(text, "%s for %s:", i == 0 ? "recommends" : ";", item->container);
        if (target[RESOURCE_CPU] != RESOURCE_UNSET) {
            g_string_append_printf(text, " cpu %s", format_cores((double)target[RESOURCE_CPU] / 1000).text);
        }
        if (target[RESOURCE_MEMORY] != RESOURCE_UNSET) {
            g_string_append_printf(text, " memory %s", format_bytes((double)target[RESOURCE_MEMORY]).text);
        }
    }
    draw_fact(screen, "VPA", text);
}

static void draw_pods(Screen *screen, const WorkloadResult *workload)
{
    g_autoptr(GString) text = g_string_new(replica_range(workload).text);
    if (workload->replicas_min != workload->replicas_max) {
        g_string_append_printf(text, ", %s on average; %" G_GINT64_FORMAT " up, %" G_GINT64_FORMAT " down",
                               format_number(workload->replicas_mean).text, workload->scale_ups,
                               workload->scale_downs);
    }
    g_string_append_printf(text, "; %s pod-hours", format_number(workload->pod_hours).text);
    draw_fact(screen, "replicas", text);
    g_string_truncate(text, 0);
    append_count(text, (double)workload->restarts, "restarted");
    append_count(text, (double)workload->oom_kills, "killed for memory");
    append_count(text, (double)workload->evictions, "evicted");
    append_count(text, workload->zero.possible ? 0 : (double)workload->wakes, "woken from zero");
    append_count(text, (double)workload->vpa_evictions, "evicted by the VPA");
    append_count(text, (double)workload->vpa_resizes, "resized in place");
    draw_fact(screen, "pods", text);
    draw_recommendations(screen, workload->recommendations);
}

static void draw_zero(Screen *screen, const Result *result, const WorkloadResult *workload)
{
    g_autofree char *name =
        result->workload_count > 1 ? g_strconcat(workload->name, ": ", NULL) : g_strdup("");
    g_autofree char *summary = zero_text_summary(workload, result->duration_s);
    g_autofree char *slowest = zero_text_slowest_activation(&workload->zero);
    screen_put(screen, STYLE_PLAIN, "  sleep");
    screen_wrap(screen, STYLE_PLAIN, VALUE_COLUMN, "%s%s", name, summary);
    if (slowest) {
        screen_put(screen, STYLE_PLAIN, "  wakes");
        screen_wrap(screen, STYLE_PLAIN, VALUE_COLUMN, "%s%s", name, slowest);
    }
}

static void draw_zero_workloads(Screen *screen, const Result *result, const GPtrArray *ranked)
{
    const size_t room = room_for(screen, ranked->len, SLEEPERS_MOST);
    size_t count = 0;
    for (size_t i = 0; i < ranked->len; i++) {
        const WorkloadResult *workload = ranked->pdata[i];
        if (workload->zero.possible && count++ < room) {
            draw_zero(screen, result, workload);
        }
    }
    draw_rest(screen, count, room);
}

static void draw_workload_table(Screen *screen, const GPtrArray *ranked)
{
    static const char *const HEADINGS[] = {"workload", "requests", "failed", "p95",
                                           "replicas", "up",       "down",   "cost"};
    g_autoptr(Table) table = table_new("lrrrrrrr");
    for (size_t i = 0; i < G_N_ELEMENTS(HEADINGS); i++) {
        table_add_heading(table, HEADINGS[i]);
    }
    const size_t shown = room_for(screen, ranked->len, TABLE_ROWS_MOST);
    for (size_t i = 0; i < shown; i++) {
        const WorkloadResult *workload = ranked->pdata[i];
        table_add(table, STYLE_PLAIN, "%s", workload->name);
        table_add(table, STYLE_PLAIN, "%s", format_number(workload->requests).text);
        table_add(table, workload->failed > 0 ? STYLE_BAD : STYLE_PLAIN, "%s",
                  verdict_failed_share(workload->failed, workload->requests).text);
        table_add(table, STYLE_PLAIN, "%s", format_duration(workload->latency.p95_s).text);
        table_add(table, STYLE_PLAIN, "%s", replica_range(workload).text);
        table_add(table, STYLE_PLAIN, "%" G_GINT64_FORMAT, workload->scale_ups);
        table_add(table, STYLE_PLAIN, "%" G_GINT64_FORMAT, workload->scale_downs);
        table_add(table, STYLE_PLAIN, "%s", format_money(workload->cost).text);
    }
    table_draw(table, screen);
    draw_rest(screen, ranked->len, shown);
}

static void draw_nodes(Screen *screen, const Result *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d at most, %d at the end; %s node-hours", result->nodes_max, result->nodes_final,
                    format_number(result->node_hours).text);
    draw_fact(screen, "nodes", text);
}

/* Those that were missed come first. */
static void draw_expectations(Screen *screen, const GArray *expectations)
{
    const size_t room = room_for(screen, expectations->len, TABLE_ROWS_MOST);
    size_t shown = 0;
    for (int met = 0; met <= 1; met++) {
        for (size_t i = 0; i < expectations->len && shown < room; i++) {
            const Expectation *item = &g_array_index(expectations, Expectation, i);
            if (item->met != met) {
                continue;
            }
            g_autofree char *subject = verdict_expectation_subject(item);
            screen_put(screen, met ? STYLE_GOOD : STYLE_BAD, "  %s", met ? "met" : "missed");
            screen_wrap(screen, STYLE_PLAIN, VALUE_COLUMN, "%s: %s, limit %s", subject,
                        verdict_expectation_value(item).text, format_stat(item->kind, item->limit).text);
            shown++;
        }
    }
    draw_rest(screen, expectations->len, shown);
}

/* Flags to try stay on one line, so that they can be pasted. */
static void draw_fix(Screen *screen, const char *fix)
{
    g_auto(GStrv) parts = g_strsplit(fix, " Try: ", 2);
    screen_put(screen, STYLE_GOOD, "    Fix: ");
    screen_wrap(screen, STYLE_PLAIN, 4, "%s", parts[0]);
    if (parts[1]) {
        screen_move_to(screen, 4);
        screen_put(screen, STYLE_GOOD, "Try: ");
        screen_line(screen, STYLE_PLAIN, "%s", parts[1]);
    }
}

/* In brief, only its first sentence. */
static void draw_finding(Screen *screen, const Finding *finding, bool name_workload, bool brief)
{
    static const Style STYLES[] = {
        [LEVEL_ERROR] = STYLE_BAD, [LEVEL_WARNING] = STYLE_WARNING, [LEVEL_INFO] = STYLE_LOAD};
    screen_put(screen, STYLES[finding->level], "  %s %s", finding_level_name(finding->level), finding->code);
    if (name_workload && finding->workload) {
        screen_put(screen, STYLE_PLAIN, " in %s", finding->workload);
    }
    screen_put(screen, STYLE_PLAIN, ": ");
    const char *stop = brief ? strstr(finding->message, ". ") : NULL;
    screen_wrap(screen, STYLE_PLAIN, 4, "%.*s", stop ? (int)(stop + 1 - finding->message) : INT_MAX,
                finding->message);
    if (!brief && finding->fix && *finding->fix) {
        g_autofree char *fix = finding_fix_text(finding);
        draw_fix(screen, fix);
    }
}

static void draw_findings(Screen *screen, const GPtrArray *findings, bool name_workloads,
                          const Finding *cause)
{
    const size_t shown = room_for(screen, findings->len, FINDINGS_MOST);
    if (shown == 0) {
        return;
    }
    const bool brief = !screen->style.full &&
                       ((const Finding *)findings->pdata[shown - 1])->level == LEVEL_INFO &&
                       shown > FINDINGS_IN_FULL_MOST;
    screen_end_line(screen);
    screen_put(screen, STYLE_BOLD, "Findings");
    screen_line(screen, STYLE_FAINT, "%s", brief ? " (--full has the whole of each info, with its fix)" : "");
    for (size_t i = 0; i < shown; i++) {
        const Finding *finding = findings->pdata[i];
        draw_finding(screen, finding, name_workloads,
                     brief && finding->level == LEVEL_INFO && finding != cause);
    }
    draw_rest(screen, findings->len, shown);
}

static void draw_assumptions(Screen *screen, GPtrArray *assumptions)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (size_t i = 0; i < room_for(screen, assumptions->len, ASSUMPTIONS_MOST); i++) {
        g_ptr_array_add(shown, assumptions->pdata[i]);
    }
    screen_list(screen, "Assumptions", STYLE_FAINT, shown);
    draw_rest(screen, assumptions->len, shown->len);
}

/* The cause of a miss comes first, then those of the picked workload. The others' stay, unless they are mere
 * info: the verdict rests on them. */
static GPtrArray *findings_to_show(const Spec *spec, const GPtrArray *findings, const Finding *cause)
{
    GPtrArray *shown = g_ptr_array_new(), *others = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (finding == cause) {
            g_ptr_array_insert(shown, 0, finding);
        } else if (!spec->picked || !finding->workload || g_str_equal(spec->picked, finding->workload)) {
            g_ptr_array_add(shown, finding);
        } else if (finding->level != LEVEL_INFO) {
            g_ptr_array_add(others, finding);
        }
    }
    g_ptr_array_extend_and_steal(shown, others);
    return shown;
}

bool run_screen_has_chart(const Spec *spec)
{
    return spec->picked || (spec->workload_count > 0 && spec->workload_count <= CHART_WORKLOADS_MOST);
}

void run_screen_draw(Screen *screen, const Result *result)
{
    g_auto(Verdict) verdict = verdict_of_result(result);
    g_autofree char *worst = verdict_worst_stretch(result);
    g_autofree char *setting = verdict_setting(result);
    g_autoptr(GPtrArray) ranked = verdict_rank_workloads(result);
    draw_verdict(screen, &verdict);
    if (worst) {
        screen_wrap(screen, STYLE_PLAIN, (int)strlen(verdict.word) + 2, "%s", worst);
    }
    screen_heading(screen, "%s, seed %" G_GUINT64_FORMAT, setting, result->seed);
    if (ranked->len < result->workload_count) {
        screen_wrap(screen, STYLE_PLAIN, 2, "Of these, %s is shown; the verdict is on all.",
                    result->spec->picked);
    }
    if (ranked->len == 1) {
        draw_requests(screen, ranked->pdata[0]);
        draw_pods(screen, ranked->pdata[0]);
    } else {
        draw_workload_table(screen, ranked);
    }
    waterfall_draw_worst(screen, result, VALUE_COLUMN);
    draw_zero_workloads(screen, result, ranked);
    if (result->spec->cluster.present) {
        draw_nodes(screen, result);
    }
    draw_expectations(screen, result->expectations);
    screen_fold(screen);
    if (!screen->document && run_screen_has_chart(result->spec)) {
        const WorkloadResult *charted = ranked->pdata[0];
        screen_end_line(screen);
        if (ranked->len > 1) {
            screen_wrap(screen, STYLE_BOLD, 0, "%s, which %s", charted->name,
                        verdict_missing_workload(result) ? "missed" : "fared worst");
        }
        chart_draw(screen, result, charted);
    }
    const Finding *cause = verdict_cause(result);
    g_autoptr(GPtrArray) findings = findings_to_show(result->spec, result->findings, cause);
    draw_findings(screen, findings, result->workload_count > 1, cause);
    draw_assumptions(screen, result->assumptions);
}

void check_screen_draw(Screen *screen, const Spec *spec, const GPtrArray *findings)
{
    size_t autoscaled = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        autoscaled += workload_is_autoscaled(&spec->workloads[i]);
    }
    const FindingLevel level = findings->len > 0 ? ((const Finding *)findings->pdata[0])->level : LEVEL_INFO;
    g_auto(Verdict) verdict = level == LEVEL_ERROR     ? (Verdict){"BROKEN", STYLE_BAD, NULL}
                              : level == LEVEL_WARNING ? (Verdict){"WARNING", STYLE_WARNING, NULL}
                                                       : (Verdict){"OK", STYLE_GOOD, NULL};
    verdict.sentence =
        g_strdup_printf("%s%zu workload%s, %zu autoscaled, checked for Kubernetes 1.%d: %u finding%s.",
                        level == LEVEL_ERROR ? "Autoscaling cannot work like this. " : "",
                        spec->workload_count, plural(spec->workload_count), autoscaled,
                        spec->kubernetes.minor, findings->len, plural(findings->len));
    draw_verdict(screen, &verdict);
    screen->style.full = true; /* the findings are all that there is to see */
    draw_findings(screen, findings, true, NULL);
}
