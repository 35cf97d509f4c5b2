/* What one workload did in a run, in enough detail to play it back: each pod and node, the samples on their
 * way to the HPA, and the autoscalers' decisions. Plain data; each list is in the order of time.
 *
 * Its size is bounded: a long run keeps the arithmetic of only some of the decisions that changed nothing,
 * and a list that is full ends the playback early. */
#pragma once

#include "sim/record/moment.h"
#include "sim/record/result.h"

typedef enum {
    NODE_STATUS_BOOTING,
    NODE_STATUS_READY,
    NODE_STATUS_DOWN,
    NODE_STATUS_GONE,
} NodeStatus;

typedef struct {
    TimeMs at_ms;
    const char *name;
    NodeStatus status;
} NodeChange;

/* A scrape by metrics-server, or a sync of the first HPA, with what it found of that HPA's first metric. */
typedef struct {
    TimeMs at_ms;
    MetricSample sample;
} Relay;

/* A change of the replicas, or of a pod's requests. */
typedef struct {
    TimeMs at_ms;
    const char *text;
} ScaleEvent;

struct Playback {
    size_t workload;
    TimeMs until_ms; /* the end of the run, unless a list was full before */
    GArray *pods;    /* of PodView */
    GArray *nodes;   /* of NodeChange, in the whole cluster */
    GArray *scrapes; /* of Relay; empty unless that metric is the CPU or memory of whole pods */
    GArray *reads;   /* of Relay; both are empty in a run of several days */
    GArray *events;  /* of ScaleEvent */
    GArray *syncs;   /* of KeptSync, without conditions and events */
    GArray *turns;   /* of KeptTurn */
    bool thinned;    /* some syncs or turns are left out */
    GStringChunk *texts;
};

void playback_free(Playback *playback);
