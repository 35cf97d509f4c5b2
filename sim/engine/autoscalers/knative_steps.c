#include "sim/engine/autoscalers/knative_steps.h"

#include "sim/spec/limits.h"

static void add_mean(GArray *steps, const char *label, const KnativeWindow *window, double target)
{
    steps_add(steps, label, "the mean over %s is %.9g; / %.6g = %.6g, rounded up to %.0f",
              format_time((double)window->seconds).text, window->mean, target, window->ratio, window->wanted);
}

static void add_limits(GArray *steps, const char *name, const KnativeWindow *window)
{
    if (window->limited != window->wanted) {
        steps_add(steps, "rates", "so the %s window's %.0f becomes %.0f", name, window->wanted,
                  window->limited);
    }
    if (window->pods > window->limited) {
        steps_add(steps, "bounds", "activation-scale raises the %s window's %.0f to %d", name,
                  window->limited, window->pods);
    }
}

static void add_proposal(GArray *steps, const KnativeSpec *spec, const KnativeDecision *decision)
{
    steps_add(steps, "target", "%.6g x %.6g%% = %.6g %s for each pod", spec->capacity,
              spec->utilization * 100, decision->target,
              spec->metric == KNATIVE_RPS ? "requests a second" : "concurrent requests");
    add_mean(steps, "stable", &decision->stable, decision->target);
    add_mean(steps, "panic", &decision->panic, decision->target);
    steps_add(steps, "threshold", "%.0f / %d%s = %.6g%%, which %s the panic threshold of %.6g%%",
              decision->panic.wanted, decision->ready,
              decision->ready > 1 ? " ready" : " (the ready pods, at least 1)", decision->panic_ratio * 100,
              decision->over_threshold ? "reaches" : "is under", spec->panic_threshold * 100);
    steps_add(steps, "rates", "max-scale-down-rate %.6g and max-scale-up-rate %.6g allow %.0f to %.0f",
              spec->down_rate, spec->up_rate, decision->fewest, decision->most);
    add_limits(steps, "stable", &decision->stable);
    if (decision->panicking) {
        add_limits(steps, "panic", &decision->panic);
        steps_add(steps, "mode",
                  "panic, until %s at least: the highest count of either window since it began is %d",
                  steps_time(decision->panic_until_ms).text, decision->proposed);
    } else {
        steps_add(steps, "mode", "stable: it follows the stable window, with %d", decision->proposed);
    }
    if (decision->delayed > decision->proposed) {
        steps_add(steps, "delay", "the last %s (scale-down-delay) saw a higher count, so %d becomes %d",
                  format_time(time_to_s(spec->scale_down_delay_ms)).text, decision->proposed,
                  decision->delayed);
    } else if (spec->scale_down_delay_ms > 0) {
        steps_add(steps, "delay", "the last %s (scale-down-delay) saw no higher count",
                  format_time(time_to_s(spec->scale_down_delay_ms)).text);
    }
}

static void add_bounds(GArray *steps, const KnativeSpec *spec, const KnativeDecision *decision)
{
    if (decision->bounded < decision->delayed) {
        steps_add(steps, "bounds", "%s cuts %d to %d",
                  spec->max < LIMIT_PODS ? "max-scale" : "hpasim's limit on pods", decision->delayed,
                  decision->bounded);
    } else if (decision->bounded > decision->delayed) {
        const char *setting = decision->least == spec->min                    ? "min-scale"
                              : decision->least == 1 && !spec->scales_to_zero ? "enable-scale-to-zero: false"
                                                                              : "initial-scale";
        steps_add(steps, "bounds", "%s raises %d to %d", setting, decision->delayed, decision->bounded);
    } else {
        steps_add(steps, "bounds", "%d is within min-scale and max-scale", decision->bounded);
    }
}

void knative_steps(GArray *steps, const KnativeSpec *spec, const KnativeDecision *decision)
{
    static const char *const HOLDS[] = {
        [KNATIVE_ZERO_ACTIVATING] = "too few pods are ready yet, and the progress deadline keeps them",
        [KNATIVE_ZERO_ACTIVE] = "the revision keeps one pod, and stays active",
        [KNATIVE_ZERO_INACTIVE] = "the revision is inactive; the retention and grace periods keep its pods",
    };
    if (decision->proposed < 0) {
        steps_add(steps, "stable", "the window has no data, so nothing is proposed");
    } else {
        add_proposal(steps, spec, decision);
    }
    add_bounds(steps, spec, decision);
    if (decision->zero == KNATIVE_ZERO_REACHED) {
        steps_add(steps, "zero", "the revision is inactive, and nothing keeps a pod any longer");
    } else if (decision->zero != KNATIVE_ZERO_NOT_DESIRED) {
        steps_add(steps, "zero", "%s until %s", HOLDS[decision->zero],
                  steps_time(decision->zero_until_ms).text);
    }
}
