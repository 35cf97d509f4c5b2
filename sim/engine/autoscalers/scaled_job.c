/* A ScaledJob: at each poll it reads its triggers and creates Jobs. It never scales in. */
#include "sim/engine/autoscaler.h"
#include "sim/engine/controllers/job.h"
#include "sim/engine/metrics/collector.h"
#include "sim/spec/limits.h"
#include "sim/spec/steps.h"

typedef struct {
    Workload *workload;
    Jobs *jobs;
    GPtrArray *collectors; /* by trigger; NULL for a cron trigger */
    Timer timer;
    AutoscalerReading last;
} ScaledJobAdapter;

static bool manages(const WorkloadSpec *spec)
{
    return spec->scaled_job != NULL;
}

/* A trigger that fails is not active. `steps` may be NULL. */
static JobTriggerReading read_trigger(const ScaledJobAdapter *adapter, size_t index, GArray *steps)
{
    const Workload *workload = adapter->workload;
    const JobTrigger *entry = &workload->spec->scaled_job->triggers[index];
    const KedaTrigger *trigger = &entry->trigger;
    const int64_t unix_s = workload->world->spec->starts_at_unix_s + workload_now_ms(workload) / SECOND_MS;
    const double length = trigger->kind == KEDA_TRIGGER_CRON
                              ? keda_cron_value(trigger, unix_s)
                              : collector_read(adapter->collectors->pdata[index]);
    const JobTriggerReading reading = {length, entry->target, length > trigger->activation};
    if (steps && isnan(length)) {
        steps_add(steps, "trigger", "%s has no value: not active", entry->name);
    } else if (steps) {
        steps_add(steps, "trigger", "%s is %.6g, for a target of %.6g a Job: %s", entry->name, length,
                  entry->target, reading.active ? "active" : "not active");
    }
    return reading;
}

static void add_steps(GArray *steps, const ScaledJobRules *rules, JobCounts jobs,
                      const ScaledJobDecision *decision)
{
    static const char *const RULES[] = {
        [JOB_STRATEGY_DEFAULT] = "subtracts the running Jobs",
        [JOB_STRATEGY_CUSTOM] = "subtracts its deduction and its share of the running Jobs",
        [JOB_STRATEGY_ACCURATE] = "subtracts the pending Jobs, and stays within the maximum",
        [JOB_STRATEGY_EAGER] = "fills what the running and the pending Jobs leave of the maximum",
    };
    steps_add(steps, "jobs", "%d running, of which %d pending", (int)jobs.running, (int)jobs.pending);
    if (decision->below_minimum) {
        steps_add(steps, "minimum", "fewer than minReplicaCount, which is %d", rules->min_jobs);
    } else {
        steps_add(steps, "wanted", "a length of %.0f asks for %d, of at most %d", (double)decision->length,
                  (int)decision->wanted, rules->most_scaled);
        steps_add(steps, "strategy", "%s %s, which leaves %.0f", JOB_STRATEGY_NAMES[rules->strategy],
                  RULES[rules->strategy], (double)decision->allowed);
    }
    steps_add(steps, "created", "%s", format_count((int32_t)decision->created, "Job").text);
}

/* Gives the number of Jobs to create. */
static int64_t decide(ScaledJobAdapter *adapter, JobCounts jobs, GArray *steps)
{
    const ScaledJobSpec *spec = adapter->workload->spec->scaled_job;
    if (spec->paused) {
        if (steps) {
            steps_add(steps, "paused", "the annotation paused stops the polls");
        }
        return 0;
    }
    g_autofree JobTriggerReading *readings = g_new(JobTriggerReading, spec->trigger_count);
    for (size_t i = 0; i < spec->trigger_count; i++) {
        readings[i] = read_trigger(adapter, i, steps);
    }
    const ScaledJobDecision decision = scaled_job_decide(&spec->rules, readings, spec->trigger_count, jobs);
    if (steps) {
        add_steps(steps, &spec->rules, jobs, &decision);
    }
    adapter->last = (AutoscalerReading){(double)decision.length, (double)decision.wanted};
    return decision.created;
}

static void run_poll(void *owner)
{
    ScaledJobAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    const TimeMs next_ms = workload_now_ms(workload) + workload->spec->scaled_job->polling_ms;
    workload_advance(workload);
    /* Pods that each take one message have no steady state to look up. */
    traffic_simulate_until(workload->traffic, TIME_NEVER);
    GArray *steps =
        autoscaler_steps(workload, (Turn){.by = &SCALED_JOB_AUTOSCALER, .name = "poll", .until_ms = next_ms});
    const JobCounts jobs = jobs_count(adapter->jobs);
    const int64_t created = decide(adapter, jobs, steps);
    if (jobs.running + created > LIMIT_PODS) {
        world_fail(workload->world,
                   "%s: %s takes the run past the limit of %s Jobs at one time, expected less load or a "
                   "lower maxReplicaCount",
                   workload->spec->origin, workload->spec->name, format_number(LIMIT_PODS).text);
        return;
    }
    autoscaler_decide(workload,
                      (Decision){.by = &SCALED_JOB_AUTOSCALER, .after = (int32_t)(jobs.running + created)});
    jobs_create(adapter->jobs, created);
    clock_set(&workload->world->clock, &adapter->timer, next_ms, PRIORITY_AUTOSCALERS, run_poll, adapter);
}

static void configure(void *owner)
{
    ScaledJobAdapter *adapter = owner;
    const ScaledJobSpec *spec = adapter->workload->spec->scaled_job;
    g_ptr_array_set_size(adapter->collectors, (gint)spec->trigger_count);
    for (size_t i = 0; i < spec->trigger_count; i++) {
        const JobTrigger *entry = &spec->triggers[i];
        gpointer *collector = &adapter->collectors->pdata[i];
        if (entry->trigger.kind == KEDA_TRIGGER_CRON) {
            collector_free(g_steal_pointer(collector));
        } else {
            *collector =
                collector_update(*collector, adapter->workload, entry->name, &entry->trigger.presumed, false);
        }
    }
    jobs_reconfigure(adapter->jobs);
}

static void free_collector(gpointer collector)
{
    collector_free(collector);
}

static void *start(Workload *workload)
{
    World *world = workload->world;
    const WorkloadSpec *spec = workload->spec;
    const TimeMs polling_ms = spec->scaled_job->polling_ms;
    ScaledJobAdapter *adapter = g_new(ScaledJobAdapter, 1);
    *adapter = (ScaledJobAdapter){.workload = workload,
                                  .jobs = jobs_new(workload),
                                  .collectors = g_ptr_array_new_with_free_func(free_collector),
                                  .last = {NAN, NAN}};
    configure(adapter);
    const TimeMs phase_ms =
        world_phase_ms(world, world->spec->control.sync_phase_ms, polling_ms, spec->name, "poll");
    clock_set(&world->clock, &adapter->timer, spec->app.start == START_FRESH ? 0 : phase_ms % polling_ms,
              PRIORITY_AUTOSCALERS, run_poll, adapter);
    return adapter;
}

static void release(void *owner)
{
    ScaledJobAdapter *adapter = owner;
    g_ptr_array_unref(adapter->collectors);
    jobs_free(adapter->jobs);
    g_free(adapter);
}

static AutoscalerReading reading(const void *state)
{
    return ((const ScaledJobAdapter *)state)->last;
}

const AutoscalerAdapter SCALED_JOB_ADAPTER = {
    .manages = manages, .start = start, .reconfigure = configure, .free = release, .reading = reading};
