/* Calls between the workloads of a network, and the mailbox through which servers take part in them.
 *
 * A server never calls another. It posts that a request is ready to make its calls, or that a call has its
 * answer, and the network takes those up at the same moment. Each call that reaches a callee is answered
 * exactly once. */
#pragma once

#include <glib.h>
#include <math.h>

#include "models/traffic/requests/request.h"
#include "models/traffic/totals.h"

typedef struct Server Server;
typedef struct Edge Edge;
typedef struct ConnectionPool ConnectionPool;

/* A request while it makes its calls. */
struct Frame {
    Server *server;     /* NULL once the request has ended or lost its pod */
    uint64_t number;    /* among that server's begun requests */
    Work work;          /* the request's, whose place the frame takes meanwhile */
    double gone_s;      /* when its own caller gave up; INFINITY until then */
    double since_s;     /* of its present entry */
    CallTotals *totals; /* of that entry, until its time has been added; else NULL */
    uint32_t node;
    int32_t entry;        /* in its model's `calls`; -1 before the first */
    int32_t unsent, open; /* calls of that entry */
    bool uncounted;
    Frame *next;
};

/* The request spends no more time in its present entry, whether or not the calls have ended. */
static inline void frame_end_entry(Frame *frame, bool counted, double now_s)
{
    if (frame->totals && counted) {
        frame->totals->worker_s += now_s - frame->since_s;
        frame->totals->latency_s += MAX(MIN(now_s, frame->gone_s) - frame->since_s, 0);
    }
    frame->totals = NULL;
}

/* One try of a call. */
struct Call {
    Frame *frame;
    Edge *edge;
    ConnectionPool *pool; /* whose connection it has or waits for; or NULL */
    double since_s;
    Work work;
    uint8_t failures; /* of earlier tries */
    bool sent, abandoned, succeeded;
    Call *earlier, *later; /* among those of its edge that have a caller */
    Call *next;
};

typedef struct {
    Frame *frames; /* that are ready to begin */
    Call *answers;
    Frame *free_frames;
    Call *free_calls;
    GPtrArray *blocks;  /* the memory of both */
    int64_t *allowance; /* or NULL; see TrafficSetup */
} Mailbox;

void mailbox_init(Mailbox *mailbox, int64_t *allowance);
void mailbox_clear(Mailbox *mailbox);
void mailbox_add_frames(Mailbox *mailbox);
void mailbox_add_calls(Mailbox *mailbox);

static inline Frame *mailbox_post_frame(Mailbox *mailbox, uint32_t node, Server *server, uint64_t number,
                                        const Request *request)
{
    if (G_UNLIKELY(!mailbox->free_frames)) {
        mailbox_add_frames(mailbox);
    }
    Frame *frame = mailbox->free_frames;
    mailbox->free_frames = frame->next;
    *frame = (Frame){.server = server,
                     .number = number,
                     .work = request->work,
                     .gone_s = request->caller == CALLER_GONE ? -INFINITY : INFINITY,
                     .node = node,
                     .entry = -1,
                     .uncounted = request->caller == CALLER_UNCOUNTED,
                     .next = mailbox->frames};
    mailbox->frames = frame;
    return frame;
}

static inline void mailbox_post_answer(Mailbox *mailbox, Call *call, bool succeeded)
{
    call->succeeded = succeeded;
    call->next = mailbox->answers;
    mailbox->answers = call;
}

static inline Call *mailbox_new_call(Mailbox *mailbox)
{
    if (G_UNLIKELY(!mailbox->free_calls)) {
        mailbox_add_calls(mailbox);
    }
    Call *call = mailbox->free_calls;
    mailbox->free_calls = call->next;
    return call;
}

static inline void mailbox_free_call(Mailbox *mailbox, Call *call)
{
    call->next = mailbox->free_calls;
    mailbox->free_calls = call;
}

static inline void mailbox_free_frame(Mailbox *mailbox, Frame *frame)
{
    frame->next = mailbox->free_frames;
    mailbox->free_frames = frame;
}
