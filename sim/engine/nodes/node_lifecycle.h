/* The steps of a node's life that only its failure needs. The others are in state.h. */
#pragma once

#include "sim/engine/nodes/state.h"

void node_announce(const Node *node, EventKind kind, const char *text);

/* It stays in the cluster and takes no pods, and any removal under way is called off. */
void node_mark_not_ready(Node *node);
void node_mark_ready(Node *node);

/* Takes it out of the cluster and leaves its pods as they are. It is freed with the last of them, or now. */
void node_delete(Node *node, const char *why);
