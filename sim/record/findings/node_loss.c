#include "sim/record/findings/node_loss.h"

#include "sim/record/findings/call_advice.h"
#include "sim/spec/limits.h"

/* With a third of the pods silent, five tries leave 0.4% of the requests. */
enum {
    RETRIES_PAST_DEAD_PODS = 4
};

void node_loss_note_event(NodeLoss *loss, const Event *event)
{
    if (event->kind != EVENT_POD_UNREACHABLE) {
        return;
    }
    loss->noticed_s = time_to_s(event->at_ms + event->waited_ms);
    loss->missing++;
    if (loss->pods++ == 0) {
        loss->first_s = time_to_s(event->at_ms);
        loss->unnoticed_s = time_to_s(event->waited_ms);
    }
}

static double total_failed(const Interval *interval)
{
    const double of_calls = interval_failed_by(interval, FAILURE_CALL_FAILED);
    return interval->now->traffic.failed - interval->before->traffic.failed - of_calls;
}

bool node_loss_note_interval(NodeLoss *loss, const Interval *interval)
{
    if (loss->missing == 0) {
        return false;
    }
    loss->replicas = loss->replicas > 0 ? loss->replicas : MAX(interval->before->replicas, 1);
    const int32_t missing = MIN(loss->missing, loss->replicas);
    if (missing > loss->most_missing) {
        loss->most_missing = missing;
        loss->of_replicas = loss->replicas;
    }
    /* Callers wait out their timeouts after the last endpoint has gone, so this lasts while they still fail.
     */
    const bool unnoticed = interval->start_s < loss->noticed_s + AFTERMATH_S;
    const bool whole = interval->now->ready >= MIN(loss->replicas, interval->now->replicas);
    const double failed = total_failed(interval);
    const bool would_fit = interval->rps < loss->replicas * interval->pod_rps;
    const double left = unnoticed ? loss->replicas - missing : interval->ready_pods;
    const bool is_short = would_fit && interval->rps > OVERLOAD_SHARE * left * interval->pod_rps;
    if (unnoticed || (would_fit && (interval->overloaded || failed >= SOME_REQUESTS))) {
        loss->failed += failed;
        periods_add(&loss->periods, fmax(interval->start_s, loss->first_s),
                    interval->start_s + interval->span_s);
    }
    if (is_short) {
        loss->short_s += fmin(interval->span_s, interval->start_s + interval->span_s - loss->first_s);
        loss->peak_rps = fmax(loss->peak_rps, interval->rps);
    }
    if (!unnoticed && whole && (failed < SOME_REQUESTS || !would_fit)) {
        loss->missing = loss->replicas = 0;
    }
    return unnoticed;
}

/* For its own load and for every call to it. A timeout that is shorter already stays. */
static void shorten_timeouts(Report *report, double timeout_s)
{
    const Spec *spec = report->spec;
    if (!workload_is_internal(report->workload) && report->workload->app.model.timeout_s > timeout_s) {
        report_set(report, "app.timeout=%.0f", timeout_s);
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        const ServerModel *model = &spec->workloads[i].app.model;
        for (size_t k = 0; k < model->call_count; k++) {
            if (model->calls[k].callee == (size_t)(report->workload - spec->workloads) &&
                model->calls[k].timeout_s > timeout_s) {
                report_set_in_call(report, &spec->workloads[i], k, "timeout", timeout_s);
            }
        }
    }
}

static void fix_by_retries(Report *report)
{
    report_fix(report, "Have callers give up on a try soon and try again, where a request is safe to repeat. "
                       "Nothing else saves the requests that are sent before Kubernetes notices.");
    shorten_timeouts(report, ceil(fmin(2 * slowest_request_s(report->workload), time_to_s(DAY_MS))));
    report_set_retries(report, MAX(report_callers(report, 0).retries, RETRIES_PAST_DEAD_PODS));
}

static void fix_by_spread(Report *report)
{
    const bool has_zones = report->spec->cluster.zone_count > 1;
    report_fix(
        report,
        "Spread the pods over %s, with topologySpreadConstraints on %s. More pods on the same nodes do "
        "not help.",
        has_zones ? "the zones" : "more nodes than may be lost at once",
        has_zones ? "topology.kubernetes.io/zone" : "kubernetes.io/hostname");
}

static void fix_by_spares(Report *report, const NodeLoss *loss)
{
    const double left_share = 1 - (double)loss->most_missing / loss->of_replicas;
    const TrafficPodState pod = workload_pod_state(&report->workload->app, &report->workload->pod);
    const double needed = ceil(1.25 * loss->peak_rps / capacity_rps(&report->workload->app.model, &pod));
    report_fix(report, "Keep enough pods that those on the other nodes carry the load.");
    report_keep_pods(report,
                     (int32_t)fmin(fmax(ceil(needed / left_share), loss->of_replicas + 1), LIMIT_PODS));
}

void node_loss_report(const NodeLoss *loss, Report *report)
{
    const bool was_short = loss->short_s >= NOTABLE_S;
    if (loss->failed < SOME_REQUESTS && !was_short) {
        return;
    }
    const bool hurt = was_short || loss->failed > HARMLESS_FAILED_SHARE * report->run->requests;
    const bool is_queue = workload_is_queue(report->workload);
    report_raise(
        report, CODE_PODS_LOST, hurt ? LEVEL_WARNING : LEVEL_INFO,
        "Nodes died under %s, first at %s; at worst they held %d of %s. Kubernetes took %s to notice "
        "(node-monitor-grace-period)%s.",
        format_count((double)loss->pods, "pod").text, format_time(loss->first_s).text, loss->most_missing,
        format_count(loss->of_replicas, "replica").text, format_duration(loss->unnoticed_s).text,
        is_queue ? "" : ", and until then requests still went there");
    if (was_short) {
        report_more(report, "For %s, the pods that were left were too few for the load.",
                    format_duration(loss->short_s).text);
    }
    if (loss->failed >= SOME_REQUESTS) {
        report_more(report, "About %s failed.", format_some_requests(loss->failed).text);
    }
    report_measured(report, &loss->periods, (double)loss->pods, loss->failed);
    report_latest(report)->kind.brings |= OUTAGE | DRAINS;

    const bool lost_all = loss->most_missing == loss->of_replicas;
    if (loss->of_replicas == 1) {
        report_fix(report, "Keep a second pod, on another node.");
        report_keep_pods(report, 2);
    } else if (was_short && !lost_all) {
        fix_by_spares(report, loss);
    }
    if (!is_queue && !lost_all) {
        fix_by_retries(report);
    }
    if (2 * loss->most_missing > loss->of_replicas + 1 || lost_all) {
        fix_by_spread(report);
    }
}
