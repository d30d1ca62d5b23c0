/* Mutates a random graph beside a model of it, with collections of every sort at random points. */
#include "base/thread.h"
#include "toy.h"

enum { EDGES = 4, GRAPH_ROOTS = TOY_ROOTS - 1, BALLAST_ROOT = GRAPH_ROOTS };

typedef struct Model {
    uint32_t edges[EDGES];
    uint32_t visit;
    bool wrapper;
} Model;

typedef struct Run {
    Thread thread;
    Toy toy;
    uint64_t seed;
    uint32_t steps, count, visit;
    size_t ballast; /* nodes that make the heap large enough for the sweeper */
    Model *models;
    Node **pending;
} Run;

/* Spreads the edges over the node, so that long runs are covered. */
static size_t edge_index(const Node *node, size_t edge) { return edge * (node->cell.count / EDGES); }

static Node *random_node(Run *run) {
    Node *node = run->toy.roots[toy_random(&run->seed) % GRAPH_ROOTS];
    while (node && toy_random(&run->seed) % 8 != 0) {
        Node *next = toy_load(node, edge_index(node, toy_random(&run->seed) % EDGES));
        if (!next) break;
        node = next;
    }
    return node;
}

static void set_edge(Run *run, Node *owner, const Node *target) {
    size_t edge = toy_random(&run->seed) % EDGES;
    toy_store(&run->toy, owner, edge_index(owner, edge), target);
    run->models[owner->id].edges[edge] = target ? (uint32_t)target->id : 0;
}

static void add_node(Run *run) {
    uint32_t dice = toy_random(&run->seed) % 1000;
    uint32_t count = EDGES + toy_random(&run->seed) % (dice < 3 ? 6000 : dice < 50 ? 400 : 8);
    bool wrapper = run->models[++run->count].wrapper = dice > 900;
    Node *node = toy_new(&run->toy, wrapper ? TOY_WRAPPER : TOY_NODE, count, run->count), *owner = random_node(run);
    for (size_t i = 0; i < count; i++) assert_true(node->words[i] == 0);
    set_edge(run, node, random_node(run));
    if (owner && dice % 32 != 0)
        set_edge(run, owner, node);
    else
        run->toy.roots[toy_random(&run->seed) % GRAPH_ROOTS] = node;
}

/* Returns the number of reachable nodes. */
static size_t check_graph(Run *run) {
    size_t pending = 0, reached = 0;
    run->visit++;
    for (size_t i = 0; i < GRAPH_ROOTS; i++) run->pending[pending++] = run->toy.roots[i];
    while (pending > 0) {
        Node *node = run->pending[--pending];
        if (!node || run->models[node->id].visit == run->visit) continue;
        run->models[node->id].visit = run->visit;
        reached++;
        assert_int_equal(run->toy.finalized[node->id], 0);
        for (size_t i = 0; i < EDGES; i++) {
            Node *next = run->pending[pending++] = toy_load(node, edge_index(node, i));
            assert_int_equal(next ? next->id : 0, run->models[node->id].edges[i]);
        }
    }
    return reached;
}

static void disturb(Run *run) {
    Heap *heap = &run->toy.heap;
    switch (toy_random(&run->seed) % 16) {
    case 0: gc_collect(heap, GC_MAJOR); break;
    case 1: gc_start_marking(heap); break;
    case 2: gc_shrink(heap); break;
    case 3:
    case 4: gc_run_finalizers(heap); break;
    case 5: check_graph(run); break;
    default:
        if (gc_is_marking(heap))
            gc_step_marking(heap, heap_usage(heap).used / 8);
        else
            gc_collect(heap, GC_MINOR);
    }
}

static void run_graph(Thread *thread) {
    Run *run = CONTAINER_OF(thread, Run, thread);
    Toy *toy = &run->toy;
    run->models = mem_alloc_zeroed((run->steps + 1) * sizeof *run->models);
    run->pending = mem_alloc((run->steps * EDGES + TOY_ROOTS) * sizeof *run->pending);
    toy->finalized = mem_alloc_zeroed(run->steps + 1);
    for (size_t i = 0; i < run->ballast; i++) {
        Node *node = toy_new(toy, TOY_NODE, 100, 0);
        node->words[0] = (uintptr_t)toy->roots[BALLAST_ROOT];
        toy->roots[BALLAST_ROOT] = node;
        toy_new(toy, TOY_BYTES, 10, 0);
    }
    for (uint32_t step = 0; step < run->steps; step++) {
        uint32_t dice = toy_random(&run->seed) % 200;
        Node *owner = random_node(run);
        if (dice == 0)
            disturb(run);
        else if (dice < 60 && owner)
            set_edge(run, owner, random_node(run));
        else
            add_node(run);
    }
    size_t reached = check_graph(run);
    if (run->seed & 256) { /* otherwise the heap ends wherever marking and sweeping have got to */
        gc_collect(&toy->heap, GC_MAJOR);
        assert_int_equal(toy_count_cells(toy), reached + run->ballast);
    }
    heap_destroy(&toy->heap);
    for (size_t id = 1; id <= run->count; id++) assert_int_equal(toy->finalized[id], run->models[id].wrapper);
    mem_free(toy->finalized);
    mem_free(run->pending);
    mem_free(run->models);
}

/* Two heaps at a time share the pool and its sweeper. */
static void run_graphs(HeapPoolOptions options, unsigned rounds, uint32_t steps, size_t ballast) {
    HeapPool *pool = heap_pool_new(&options);
    for (uint64_t round = 0; round < rounds; round++) {
        Run runs[2] = {{.seed = round * 2}, {.seed = round * 2 + 1}};
        for (size_t i = 0; i < 2; i++) {
            runs[i].steps = steps;
            runs[i].ballast = ballast;
            toy_init(&runs[i].toy, pool);
            assert_true(thread_start(&runs[i].thread, "graph", THREAD_INTERNAL, run_graph));
        }
        for (size_t i = 0; i < 2; i++) thread_join(&runs[i].thread);
    }
    assert_true(ballast == 0 || heap_pool_usage(pool).swept_concurrently > 0);
    assert_int_equal(heap_pool_usage(pool).in_use, 0);
    heap_pool_free(pool);
}

static void with_the_verifier(UNUSED void **state) { run_graphs((HeapPoolOptions){.verify = true}, 3, 30000, 0); }
static void under_stress(UNUSED void **state) {
    run_graphs((HeapPoolOptions){.verify = true, .stress = 1}, 2, 1500, 0);
}
static void beside_the_sweeper(UNUSED void **state) { run_graphs((HeapPoolOptions){0}, 6, 12000, 6000); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_the_verifier),
        cmocka_unit_test(under_stress),
        cmocka_unit_test(beside_the_sweeper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
