/* The manifests and the scenario at one stage of being changed by options, a policy or an event.
 *
 * Copies are cheap: they share the values, which never change. Objects are added and removed first. Linking
 * then finds the workloads, names them and attaches their autoscalers; settings need that. */
#pragma once

#include "sim/input/manifests/manifest.h"

typedef struct {
    char *name; /* unique */
    Manifest *manifest;
    GPtrArray *autoscalers; /* Manifest, by name */
} LinkedWorkload;

typedef struct {
    GPtrArray *manifests;  /* once linked: by role, name and namespace */
    GPtrArray *workloads;  /* LinkedWorkload, by name; NULL until linked */
    const Value *scenario; /* a map */
    GPtrArray *notes;      /* sentences for the assumptions */
} Documents;

Documents *documents_new(void);
Documents *documents_copy(const Documents *documents); /* not linked */
void documents_free(Documents *documents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Documents, documents_free)

/* Takes over the reference. */
void documents_set_scenario(Documents *documents, const Value *scenario);

/* Lists the notes among the spec's assumptions, each once. */
void documents_assume_notes(const Documents *documents, Spec *spec);

/* Adds a list of objects. With `replace`, each takes the place of the one of the same kind and name. */
bool documents_add(Documents *documents, const Value *objects, bool replace, GError **error);

/* Takes a list of "Kind/name" or "namespace/Kind/name". */
void documents_remove(Documents *documents, const Field *labels);

bool documents_link(Documents *documents, GError **error);

/* The autoscaler's reference to its target if that is of a kind that is not modelled, else NULL. Linking
 * attaches such an autoscaler to nothing. */
const Value *documents_unmodelled_target(const Documents *documents, const Manifest *autoscaler);

/* The workloads that `name` stands for, as a range of indices: one, or all for "*". Without a name it is the
 * only workload, or else the only autoscaled one. `hint` says how to name one. A mistake goes to `place`. */
typedef struct {
    size_t first, count;
} WorkloadRange;
WorkloadRange documents_choose(Documents *documents, const char *name, const Field *place, const char *hint);
