/* From a service and a pod to the station that stands for them. */
#include "models/traffic/flow/station.h"

/* Floors that keep rates finite. */
#define LEAST_CPU_S 1e-9
#define LEAST_CORES 1e-6

/* The throughput of `workers` that are never short of requests, with exponential times. This is the
 * machine-repair model, summed outwards from the likeliest number of workers at the cores. */
static double saturated_rps(double workers, double cores, double burn_s, double io_s)
{
    const double likeliest = floor(MAX(workers * burn_s / (burn_s + io_s), workers - cores * io_s / burn_s));
    double total = 1;
    double used_cores = MIN(likeliest, cores);
    for (int direction = -1; direction <= 1; direction += 2) {
        double weight = 1;
        double at_cores = likeliest;
        while (weight > 1e-12 && at_cores + direction >= 0 && at_cores + direction <= workers) {
            const double upper = MAX(at_cores, at_cores + direction);
            const double ratio = (workers - upper + 1) / io_s * burn_s / MIN(upper, cores);
            weight *= direction > 0 ? ratio : 1 / ratio;
            at_cores += direction;
            total += weight;
            used_cores += weight * MIN(at_cores, cores);
        }
    }
    return used_cores / total / burn_s;
}

/* Workers that wait for I/O leave the cores idle, and the other way round. */
static void limit_by_workers(StationSpec *spec, const Service *service)
{
    const double io_s = service->wait_per_request.mean_s;
    const double cycle_s = spec->burn_s + io_s;
    const double cpu_cv2 = spec->service_cv2;
    const double io_cv2 = spec->after_cv2;
    const bool workers_run_out = spec->workers / cycle_s <= spec->capacity_rps;
    const double without_chance_rps = MIN(spec->capacity_rps, spec->workers / cycle_s);
    const double lost_rps =
        without_chance_rps - saturated_rps(spec->workers, spec->servers, spec->burn_s, io_s);
    spec->capacity_rps = without_chance_rps - MAX(lost_rps, 0) * MIN(1, (cpu_cv2 + io_cv2) / 2);
    if (workers_run_out) {
        spec->serve_s = cycle_s;
        spec->after_s = 0;
        spec->io_share = io_s / cycle_s;
        spec->service_cv2 =
            (cpu_cv2 * spec->burn_s * spec->burn_s + io_cv2 * io_s * io_s) / (cycle_s * cycle_s);
        spec->spare_cores = 0;
    }
    spec->servers = spec->capacity_rps * spec->serve_s;
}

/* What one pod sees of the workload's arrivals. */
static double arrival_cv2(const Service *service, double pods)
{
    const double whole = service->arrivals == ARRIVALS_POISSON ? 1 : 0;
    return whole / pods + (service->balance == BALANCE_ROUND_ROBIN ? 0 : 1 - 1 / pods);
}

StationSpec station_spec(const Service *service, const TrafficPodState *pod, double routed_pods)
{
    const double cores = MAX(1, MIN(pod->cores, service->workers));
    const double usable_cores = CLAMP(pod->cap_cores, LEAST_CORES, cores);
    const double cpu_s = service->cpu_per_request.mean_s * pod->slowdown;
    const double burn_s = MAX(cpu_s, LEAST_CPU_S) / MIN(usable_cores, 1);
    const double servers = MAX(usable_cores, 1);
    const double pods = MAX(routed_pods, 1);
    /* A request that has to follow its connection cannot go to the less busy pod. */
    const bool least_request =
        service->balance == BALANCE_LEAST_REQUEST && service->connection_lifetime_s == 0;
    StationSpec spec = {
        .capacity_rps = servers / burn_s,
        .servers = servers,
        .serve_s = burn_s,
        .after_s = service->wait_per_request.mean_s,
        .cpu_s = cpu_s,
        .burn_s = burn_s,
        .usable_cores = usable_cores,
        .spare_cores = cores - servers,
        .workers = service->workers,
        .service_cv2 = service->cpu_per_request.cv * service->cpu_per_request.cv,
        .after_cv2 = service->wait_per_request.cv * service->wait_per_request.cv,
        .arrival_cv2 = arrival_cv2(service, least_request ? 1 : pods),
        .balanced_pods = least_request ? pods : 1,
        .timeout_s = service->timeout_s,
        .serves_abandoned = service->serves_abandoned,
    };
    if (service->workers != SERVICE_UNLIMITED && spec.after_s > 0) {
        limit_by_workers(&spec, service);
    }
    spec.places = service->max_waiting == SERVICE_UNLIMITED ? STATION_NO_LIMIT
                                                            : service->max_waiting + spec.spare_cores;
    spec.longest_line = spec.serves_abandoned
                            ? spec.places
                            : MIN(spec.places, spec.capacity_rps * spec.timeout_s + spec.spare_cores);
    return spec;
}

/* Pods come and go while a message waits, so whether it will time out is not known when it arrives. */
StationSpec station_spec_of_backlog(const Service *service)
{
    return (StationSpec){.arrival_cv2 = arrival_cv2(service, 1),
                         .balanced_pods = 1,
                         .places = STATION_NO_LIMIT,
                         .longest_line = STATION_NO_LIMIT,
                         .timeout_s = service->timeout_s,
                         .serves_abandoned = service->serves_abandoned};
}

void station_spec_add_pods(StationSpec *backlog, const StationSpec *pod, double pods)
{
    backlog->capacity_rps += pods * pod->capacity_rps;
    backlog->servers += pods * pod->servers;
    backlog->usable_cores += pods * pod->usable_cores;
    backlog->spare_cores += pods * pod->spare_cores;
    backlog->workers += pods * pod->workers;
    const double part = pods * pod->capacity_rps / backlog->capacity_rps;
    backlog->serve_s += (pod->serve_s - backlog->serve_s) * part;
    backlog->after_s += (pod->after_s - backlog->after_s) * part;
    backlog->cpu_s += (pod->cpu_s - backlog->cpu_s) * part;
    backlog->burn_s += (pod->burn_s - backlog->burn_s) * part;
    backlog->io_share += (pod->io_share - backlog->io_share) * part;
    backlog->service_cv2 += (pod->service_cv2 - backlog->service_cv2) * part;
    backlog->after_cv2 = pod->after_cv2;
}
