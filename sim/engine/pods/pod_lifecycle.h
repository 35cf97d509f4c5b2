/* A pod's lifecycle, from its creation until it has succeeded or been deleted. No call here frees a pod
 * during a run: that follows from a later timer, which tells the `pod_ended` hooks and then the pod's owner.
 */
#pragma once

#include "sim/engine/pods/pod.h"

/* A pod that admission has accepted, charged to its quotas. Owners use pod_create, which calls this. */
Pod *pod_new(PodOwner *owner, const PodTemplate *template);

/* Before time 0, for a new pod that has its node: it has been Ready for the app's `pod_age`. */
void pod_settle(Pod *pod);

/* The scheduler has given it pod->node, where its image is present from `pulled_ms`. */
void pod_bind(Pod *pod, TimeMs pulled_ms);

/* Its owner has another version of the spec, with the same template. */
void pod_reconfigure(Pod *pod);

/* Gives it other requests and limits, which the quotas must allow. For nodes_resize. */
void pod_resize(Pod *pod, const PodTemplate *template);

/* A running pod that is not terminating takes no more work, and exits by itself within a second of finishing
 * what it has. It then has Succeeded. If it crashes first it is restarted and works on, and if it is deleted
 * first it has Failed. */
void pod_finish(Pod *pod);

/* Starts a graceful shutdown. */
void pod_delete(Pod *pod, PodDeletion deletion);

/* The same, with an event that says `why`. */
void pod_delete_saying(Pod *pod, PodDeletion deletion, const char *why);

/* The same, to free its node for a pod of higher priority. */
void pod_preempt(Pod *pod, const Pod *preemptor);

/* The same for node pressure, with the least grace that the kubelet gives, and no preStop. */
void pod_evict(Pod *pod);

/* The same without grace: its requests in flight are lost. */
void pod_kill(Pod *pod, PodDeletion deletion);

/* At the end of a run: frees it and tells nobody. */
void pod_discard(Pod *pod);
