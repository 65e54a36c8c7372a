/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/balance.h"

/* Below this share of the busiest one's work, a thread is a launcher or a helper, no worker. */
static const double HELPER_SHARE = 0.05;

/* Below this many flops a second and core, flops are not what the program is about. */
static const double LEAST_FLOP_RATE = 1e7;

static double total_work(const Digest *digest, WorkKind kind)
{
    double total = 0;
    for (guint w = 0; w < digest->workers[kind]->len; w++)
        total += g_array_index(digest->workers[kind], Worker, w).total;
    return total;
}

/* The best kind that all of the step's nodes with work on them have. WORK_COUNT for none. */
static WorkKind choose_kind(const GPtrArray *step)
{
    for (WorkKind kind = 0; kind < WORK_COUNT; kind++) {
        guint workers = 0;
        double work = 0, core_seconds = 0;
        bool everywhere = true;
        for (guint i = 0; i < step->len; i++) {
            const Digest *digest = step->pdata[i];
            workers += digest->workers[kind]->len;
            work += total_work(digest, kind);
            core_seconds += digest->duration * digest->step_cores.cores->len;
            everywhere &= digest->workers[kind]->len > 0 || digest->activity < HELPER_SHARE;
        }
        if (everywhere && workers > (kind == WORK_TASKS ? 1 : 0) &&
            work > (kind == WORK_FLOPS ? LEAST_FLOP_RATE * core_seconds : 0))
            return kind;
    }
    return WORK_COUNT;
}

static int count_workers(const GPtrArray *step, WorkKind kind)
{
    double most = 0;
    int count = 0;
    for (guint i = 0; i < step->len; i++) {
        const GArray *workers = ((const Digest *)step->pdata[i])->workers[kind];
        for (guint w = 0; w < workers->len; w++)
            most = MAX(most, g_array_index(workers, Worker, w).total);
    }
    for (guint i = 0; i < step->len; i++) {
        const GArray *workers = ((const Digest *)step->pdata[i])->workers[kind];
        for (guint w = 0; w < workers->len; w++)
            count += g_array_index(workers, Worker, w).total >= HELPER_SHARE * most;
    }
    return count;
}

/* Returns the step's work. */
static double find_top(const GPtrArray *step, double from, double to, Balance *result)
{
    double sum = 0;
    for (guint i = 0; i < step->len; i++) {
        const Digest *digest = step->pdata[i];
        const GArray *workers = digest->workers[result->kind];
        for (guint w = 0; w < workers->len; w++) {
            const Worker *worker = &g_array_index(workers, Worker, w);
            const double work = digest_work(digest, worker, from, to);
            sum += work;
            if (work > result->top_work) {
                result->top_work = work;
                result->top = worker;
                result->top_digest = digest;
            }
        }
    }
    return sum;
}

typedef struct {
    double busy_seconds; /* in the window, roughly */
    double cores, tasks;
    bool measured_throughout;
} StepSize;

static StepSize measure_size(const GPtrArray *step, double from, double to)
{
    StepSize size = {.measured_throughout = true};
    for (guint i = 0; i < step->len; i++) {
        const Digest *digest = step->pdata[i];
        const double seconds = fmin(to, digest->until) - fmax(from, digest->start);
        const double unmeasured = fmin(to, digest->until) - (digest->start + digest->duration);
        size.busy_seconds += digest->activity * fmax(seconds, 0);
        size.cores += digest->step_cores.cores->len;
        size.tasks += digest->tasks;
        size.measured_throughout &= unmeasured <= 0.1 * fmax(seconds, 0);
    }
    return size;
}

static Balance measure_step(const GPtrArray *step, StepSize size, double from, double to,
                            double spinning_cores)
{
    Balance result = {.balance = NAN, .kind = choose_kind(step), .tasks = (int)size.tasks};
    const double work = result.kind == WORK_COUNT ? 0 : find_top(step, from, to, &result);
    if (!(work > 0))
        return result;
    /* Programs that follow each other in one script have more threads than there are cores. */
    const double workers = fmax(fmax(count_workers(step, result.kind), size.tasks), spinning_cores);
    result.workers = (int)fmin(workers, size.cores);
    result.top_share = result.top_work / work;
    result.balance = fmin(work / result.workers / result.top_work, 1);
    result.top_work /= to - from;
    return result;
}

Balance balance_measure(const Course *course, Window window, double busy_cores)
{
    const double from = course_time(course, window.first), to = course_time(course, window.end);
    g_autofree StepSize *sizes = g_new(StepSize, course->steps->len);
    double all_busy = 0;
    for (guint s = 0; s < course->steps->len; s++) {
        sizes[s] = measure_size(course->steps->pdata[s], from, to);
        all_busy += sizes[s].busy_seconds;
    }
    Balance main = {.balance = NAN, .kind = WORK_COUNT};
    double most = 0, busy = 0, busy_if_all_were_top = 0;
    for (guint s = 0; s < course->steps->len; s++) {
        const StepSize size = sizes[s];
        if (size.busy_seconds <= 0 || !size.measured_throughout)
            continue;
        const double spinning = round(busy_cores * size.busy_seconds / all_busy);
        const Balance step = measure_step(course->steps->pdata[s], size, from, to, spinning);
        if (isnan(step.balance))
            continue;
        busy += size.busy_seconds;
        busy_if_all_were_top += size.busy_seconds / step.balance;
        if (size.busy_seconds > most) {
            most = size.busy_seconds;
            main = step;
        }
    }
    if (busy < all_busy / 2)
        return (Balance){.balance = NAN, .kind = WORK_COUNT, .tasks = main.tasks};
    main.balance = busy / busy_if_all_were_top;
    return main;
}

char *balance_top_name(const Balance *balance)
{
    const char *node = balance->top_digest->node;
    if (balance->kind == WORK_THREADS)
        return g_strdup_printf("the thread \"%s\" on %s", balance->top->label, node);
    return g_strdup_printf("%s %d on %s", balance->kind == WORK_TASKS ? "local task" : "core",
                           balance->top->id, node);
}

double *node_core_work(const Course *course, const Host *node, Window window)
{
    const double from = course_time(course, window.first), to = course_time(course, window.end);
    double *work = NULL;
    for (guint i = 0; i < node->digests->len; i++) {
        const Digest *digest = node->digests->pdata[i];
        const GArray *cores = digest->workers[WORK_CORES];
        if (cores->len > 0 && !work)
            work = g_new0(double, node->cores.cores->len);
        for (guint w = 0; digest->start < to && digest->until > from && w < cores->len; w++) {
            const Worker *core = &g_array_index(cores, Worker, w);
            const int place = core_set_find(&node->cores, core->id);
            if (place >= 0)
                work[place] += digest_work(digest, core, from, to);
        }
    }
    return work;
}
