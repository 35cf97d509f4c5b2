#include "sim/output/common/verdict.h"

#include <string.h>

#include "sim/output/common/gap_output.h"
#include "sim/output/common/names.h"
#include "sim/output/common/stat_text.h"
#include "sim/record/blame.h"
#include "sim/spec/services.h"

ShortText verdict_failed_share(double failed, double requests)
{
    return format_percent(requests > 0 ? failed / requests : NAN);
}

char *verdict_expectation_subject(const Expectation *expectation)
{
    GString *text = g_string_new(STATS[expectation->kind].key);
    if (expectation->workload) {
        g_string_append_printf(text, " of %s", expectation->workload);
    } else if (expectation->judged) {
        g_string_append_printf(text, " of %s%s", expectation->judged,
                               expectation->among_several ? " (the worst workload)" : "");
    }
    if (!isnan(expectation->window_start_s)) {
        g_string_append_printf(text, " in the %s from %s", format_time(expectation->window_s).text,
                               format_time(expectation->window_start_s).text);
    }
    return g_string_free(text, FALSE);
}

ShortText verdict_expectation_value(const Expectation *expectation)
{
    return expectation->idle ? (ShortText){"no request came"}
                             : format_stat(expectation->kind, expectation->value);
}

const char *verdict_missing_workload(const Result *result)
{
    const Expectation *miss = blame_miss(result);
    return miss ? miss->judged : NULL;
}

const Finding *verdict_cause(const Result *result)
{
    const Expectation *miss = blame_miss(result);
    return miss ? blame_finding(result->findings, miss) : NULL;
}

const Finding *verdict_worst_finding(const GPtrArray *findings)
{
    const Finding *worst = NULL;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        worst = !worst || finding->level < worst->level ? finding : worst;
    }
    return worst;
}

bool verdict_load_is_made_up(const Spec *spec)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (spec->workloads[i].app.load_source == LOAD_MADE_UP) {
            return true;
        }
    }
    return false;
}

void verdict_append_caveats(GString *text, const Result *result)
{
    const Spec *spec = result->spec;
    if (verdict_load_is_made_up(spec)) {
        g_string_append(text, " The load is made up.");
    }
    if (spec->series_left_out) {
        g_string_append_printf(text, " %s of the trace's traffic names no workload and is left out.",
                               isnan(spec->share_left_out) ? "Part"
                                                           : format_percent(spec->share_left_out).text);
    }
}

char *verdict_setting(const Result *result)
{
    g_autofree char *count = g_strdup_printf("%zu workloads", result->workload_count);
    return g_strdup_printf("%s, %s simulated, Kubernetes 1.%d, %s engine",
                           result->workload_count == 1 ? result->workloads[0].name : count,
                           format_time(result->duration_s).text, result->spec->kubernetes.minor,
                           engine_name(result->engine));
}

static void append_failures(GString *text, double failed, double requests, const char *noun)
{
    if (failed > 0) {
        g_string_append_printf(text, "%s of %s %ss failed (%s)", format_number(failed).text,
                               format_number(requests).text, noun, format_percent(failed / requests).text);
    } else {
        g_string_append_printf(text, "none of %s %ss failed", format_number(requests).text, noun);
    }
}

bool verdict_is_front_door(const WorkloadSpec *workload)
{
    return workload_has_traffic(workload) && !workload_is_internal(workload);
}

size_t verdict_front_door_count(const Spec *spec)
{
    size_t count = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        count += verdict_is_front_door(&spec->workloads[i]);
    }
    return count;
}

static const char *latency_scope(const Spec *spec)
{
    if (spec->workload_count == 1) {
        return "";
    }
    if (!spec_has_calls(spec)) {
        return " of all together";
    }
    return verdict_front_door_count(spec) > 1 ? " of all front doors together" : " at the front door";
}

/* Returns whether requests came and none of them failed. */
static bool append_totals(GString *text, const Result *result)
{
    const double requests = result->requests;
    const double failed = result->failed;
    const double unfinished = result->unfinished;
    bool only_queues = true;
    for (size_t i = 0; i < result->workload_count; i++) {
        only_queues &= result->workloads[i].is_queue || workload_is_internal(&result->spec->workloads[i]);
    }
    const char *noun = only_queues ? "job" : "request";
    const size_t start = text->len;
    if (requests > 0) {
        append_failures(text, failed, requests, noun);
    } else {
        g_string_append_printf(text, "no %s came", noun);
    }
    text->str[start] = g_ascii_toupper(text->str[start]);
    if (unfinished > 0.01 * requests) {
        g_string_append_printf(text, ", and %s were unfinished at the end", format_number(unfinished).text);
    }
    if (!isnan(result->latency.p95_s)) {
        g_string_append_printf(text, "; p95%s was %s", latency_scope(result->spec),
                               format_duration(result->latency.p95_s).text);
    }
    g_string_append_printf(text, "; it cost %s, or %s a month (" MONTH_BASIS ").",
                           format_money(result->cost).text,
                           format_money(cost_per_month(result->cost, result->duration_s)).text);
    return failed == 0;
}

static void append_expectations(GString *text, const Result *result)
{
    const Expectation *first = blame_miss(result);
    size_t missed = 0;
    for (size_t i = 0; i < result->expectations->len; i++) {
        missed += blame_is_miss(&g_array_index(result->expectations, Expectation, i));
    }
    if (!first) {
        g_string_append(text, result->spec->withheld ? "Every expectation of the modelled workloads is met"
                                                     : "Every expectation is met");
        return;
    }
    Expectation named = *first; /* the picked workload need not be the worst */
    named.workload = first->judged ? first->judged : first->workload;
    g_autofree char *subject = verdict_expectation_subject(&named);
    const ShortText limit = format_stat(first->kind, first->limit);
    const ShortText value = format_stat(first->kind, first->value);
    if (first->idle) {
        g_string_append_printf(text, "%s got no request, so its bound on %s is not met", first->workload,
                               STATS[first->kind].key);
    } else if (isnan(first->value)) {
        g_string_append_printf(text, "There is no %s to hold against its limit of %s", subject, limit.text);
    } else if (strcmp(value.text, limit.text) == 0) {
        g_string_append_printf(text, "%s is just over its limit of %s", subject, limit.text);
    } else {
        g_string_append_printf(text, "%s is %s, over its limit of %s", subject, value.text, limit.text);
    }
    if (missed > 1) {
        g_string_append_printf(text, ", and %zu more %s missed", missed - 1,
                               missed == 2 ? "expectation is" : "expectations are");
    }
}

char *verdict_noise(const Expectation *expectation)
{
    if (expectation->other_seeds == 0) {
        return g_strdup("within the error of the flow engine's tables; --engine requests settles it");
    }
    return g_strdup_printf("within the noise of the seed: %s to %s over %d seeds",
                           format_stat(expectation->kind, expectation->lowest).text,
                           format_stat(expectation->kind, expectation->highest).text,
                           expectation->other_seeds + 1);
}

/* One close bound makes a PASS doubtful; a FAIL is so only if every miss is close. */
static void append_noise(GString *text, const Result *result)
{
    const Expectation *close = NULL;
    size_t deciding = 0;
    for (size_t i = 0; i < result->expectations->len; i++) {
        const Expectation *expectation = &g_array_index(result->expectations, Expectation, i);
        if (!expectation->met && !expectation->within_noise) {
            return;
        }
        deciding += expectation->met == result->meets;
        if (!close && expectation->within_noise && expectation->met == result->meets) {
            close = expectation;
        }
    }
    if (close) {
        g_autofree char *subject = verdict_expectation_subject(close);
        g_autofree char *noise = verdict_noise(close);
        g_string_append_printf(text, ", but %s is %s", result->meets || deciding > 1 ? subject : "that",
                               noise);
    }
}

/* A miss points to its own cause or to none; else the worst warning is named. */
static void append_pointer(GString *text, const Result *result, const Finding *worst)
{
    const Finding *cause = verdict_cause(result);
    if (cause) {
        const bool named = cause->workload && result->workload_count > 1;
        g_string_append_printf(text, " See the finding %s%s%s.", cause->code, named ? " in " : "",
                               named ? cause->workload : "");
    } else if (verdict_missing_workload(result) && !blame_miss(result)->idle) {
        g_string_append(text, " No finding explains that miss.");
    } else if (worst && worst->level == LEVEL_WARNING && result->meets) {
        g_string_append_printf(text, " See the finding %s.", worst->code);
    }
}

/* The totals are left out, as they are those of a model that lacks something. */
static Verdict unknown_verdict(const Result *result)
{
    GString *text = g_string_new(NULL);
    gaps_append_summary(text, result->spec->not_modelled);
    for (guint i = 0; i < result->checks->len; i++) {
        if (g_array_index(result->checks, Check, i).outcome.met) {
            g_string_append(text, " The workloads that it does not affect meet their expectations.");
            break;
        }
    }
    verdict_append_caveats(text, result);
    return (Verdict){VERDICT_UNKNOWN, STYLE_WARNING, g_string_free(text, FALSE)};
}

Verdict verdict_of_result(const Result *result)
{
    if (gaps_withhold_verdict(result->spec) && !blame_miss(result)) {
        return unknown_verdict(result);
    }
    const Finding *worst = verdict_worst_finding(result->findings);
    const FindingLevel level = worst ? worst->level : LEVEL_INFO;
    GString *text = g_string_new(NULL);
    if (result->expectations->len > 0) {
        append_expectations(text, result);
        append_noise(text, result);
        g_string_append(text, ". ");
    }
    if (worst && level == LEVEL_ERROR) {
        const bool named = !result->meets && result->workload_count > 1 && worst->workload;
        g_string_append_printf(text, "Autoscaling cannot work like this (%s%s%s). ", worst->code,
                               named ? " in " : "", named ? worst->workload : "");
    }
    const bool none_failed = append_totals(text, result);
    append_pointer(text, result, worst);
    gaps_append_summary(text, result->spec->not_modelled);
    verdict_append_caveats(text, result);
    char *sentence = g_string_free(text, FALSE);
    if (result->expectations->len > 0) {
        return result->meets ? (Verdict){"PASS", STYLE_GOOD, sentence}
                             : (Verdict){"FAIL", STYLE_BAD, sentence};
    }
    if (level == LEVEL_ERROR) {
        return (Verdict){"BROKEN", STYLE_BAD, sentence};
    }
    return level == LEVEL_INFO && none_failed ? (Verdict){"OK", STYLE_GOOD, sentence}
                                              : (Verdict){"WARNING", STYLE_WARNING, sentence};
}

void verdict_clear(Verdict *verdict)
{
    g_free(verdict->sentence);
}

static int larger_first(double a, double b)
{
    return (b > a) - (b < a);
}

static double worst_p95_s(const WorkloadResult *workload)
{
    return workload->has_worst && !isnan(workload->worst.p95_s) ? workload->worst.p95_s : -1;
}

static double worst_failed(const WorkloadResult *workload)
{
    return workload->has_worst ? workload->worst.failed : 0;
}

/* The workload of the headline, then the others that miss a bound, then the rest. */
static int blame_of(const Result *result, const WorkloadResult *workload)
{
    if (result->meets) {
        return 0;
    }
    return (g_strcmp0(verdict_missing_workload(result), workload->name) == 0) +
           blame_workload_misses(result, workload);
}

static int worse_first(const void *first, const void *second, void *result)
{
    const WorkloadResult *a = *(const WorkloadResult *const *)first;
    const WorkloadResult *b = *(const WorkloadResult *const *)second;
    int order = blame_of(result, b) - blame_of(result, a);
    order = order ? order : larger_first(worst_failed(a), worst_failed(b));
    order = order ? order : larger_first(worst_p95_s(a), worst_p95_s(b));
    return order ? order : strcmp(a->name, b->name);
}

GPtrArray *verdict_rank_workloads(const Result *result)
{
    GPtrArray *ranked = g_ptr_array_new();
    for (size_t i = 0; i < result->workload_count; i++) {
        if (!result->spec->picked || g_str_equal(result->spec->picked, result->workloads[i].name)) {
            g_ptr_array_add(ranked, &result->workloads[i]);
        }
    }
    g_ptr_array_sort_with_data(ranked, worse_first, (void *)result);
    return ranked;
}

const WorkloadResult *verdict_worst_front_door(const Result *result)
{
    const Spec *spec = result->spec;
    const WorkloadSpec *picked = spec->picked ? spec_workload_named(spec, spec->picked) : NULL;
    if (picked && !workload_is_internal(picked)) {
        return &result->workloads[picked - spec->workloads];
    }
    const WorkloadResult *worst = NULL;
    for (size_t i = 0; i < result->workload_count; i++) {
        const WorkloadResult *workload = &result->workloads[i];
        if (!workload_is_internal(&spec->workloads[i]) &&
            (!picked || service_reaches(spec, i, (size_t)(picked - spec->workloads))) &&
            (!worst || worse_first((const void *)&workload, (const void *)&worst, (void *)result) < 0)) {
            worst = workload;
        }
    }
    return worst;
}

char *verdict_worst_stretch(const Result *result)
{
    const WorkloadResult *workload = verdict_worst_front_door(result);
    if (!workload || !workload->has_worst) {
        return NULL;
    }
    const Stretch *worst = &workload->worst;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Worst %s: %s to %s",
                    worst->end_s - worst->start_s < 300 ? "interval" : "five minutes",
                    format_time(worst->start_s).text, format_time(worst->end_s).text);
    if (result->workload_count > 1) {
        g_string_append_printf(text, ", in %s", workload->name);
    }
    g_string_append(text, ", when ");
    if (!isnan(worst->p95_s)) {
        g_string_append_printf(text, "p95 was %s and ", format_duration(worst->p95_s).text);
    }
    append_failures(text, worst->failed, worst->requests, workload->is_queue ? "job" : "request");
    g_string_append_c(text, '.');
    return g_string_free(text, FALSE);
}

char *verdict_cause_text(const Result *result)
{
    const Finding *cause = verdict_cause(result);
    const bool named = cause && cause->workload && result->workload_count > 1;
    return cause ? g_strdup_printf("%s%s%s: %s", cause->code, named ? " in " : "",
                                   named ? cause->workload : "", cause->message)
                 : NULL;
}
