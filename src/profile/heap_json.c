/* heap_json.c: writes a snapshot as V8's .heapsnapshot. DevTools streams it, and needs the lists in this order.
 */
#include "profile/heap_graph.h"
#include "profile/json_writer.h"

enum { NODE_FIELD_COUNT = 6 }; /* nodes are referred to by the index of their first field */

static const char meta[] =
    "{\"snapshot\":{\"meta\":{"
    "\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"detachedness\"],"
    "\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\",\"regexp\",\"number\",\"native\","
    "\"synthetic\",\"concatenated string\",\"sliced string\",\"symbol\",\"bigint\",\"object shape\"],"
    "\"string\",\"number\",\"number\",\"number\",\"number\"],"
    "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],"
    "\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\",\"shortcut\",\"weak\"],"
    "\"string_or_number\",\"node\"],"
    "\"trace_function_info_fields\":[\"function_id\",\"name\",\"script_name\",\"script_id\",\"line\",\"column\"],"
    "\"trace_node_fields\":[\"id\",\"function_info_index\",\"count\",\"size\",\"children\"],"
    "\"sample_fields\":[\"timestamp_us\",\"last_assigned_id\"],"
    "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]}";

static void write_row(JsonWriter *out, size_t index, const int64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) json_number(out, i != 0 ? "," : index != 0 ? ",\n" : "", numbers[i]);
}
#define WRITE_ROW(out, index, ...) \
    write_row(out, index, (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))

bool heap_snapshot_write(const HeapSnapshot *snapshot, JsonSink *sink) {
    JsonWriter out = {.sink = sink};
    json_raw(&out, meta);
    json_number(&out, ",\"node_count\":", (int64_t)snapshot->nodes.count);
    json_number(&out, ",\"edge_count\":", (int64_t)snapshot->links.count);
    json_raw(&out, ",\"trace_function_count\":0},\n\"nodes\":[");
    for (size_t i = 0; i < snapshot->nodes.count && !out.has_failed; i++) {
        const HeapNode *node = &snapshot->nodes.items[i];
        WRITE_ROW(&out, i, node->type, node->name, node->id, (int64_t)node->size, node->link_count, 0);
    }
    json_raw(&out, "],\n\"edges\":[");
    for (size_t i = 0; i < snapshot->links.count && !out.has_failed; i++) {
        const HeapLink *link = &snapshot->links.items[i];
        WRITE_ROW(&out, i, link->type, link->name, (int64_t)link->to * NODE_FIELD_COUNT);
    }
    json_raw(&out, "],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n\"locations\":[");
    for (size_t i = 0; i < snapshot->places.count && !out.has_failed; i++) {
        const HeapPlace *place = &snapshot->places.items[i];
        WRITE_ROW(&out, i, (int64_t)place->node * NODE_FIELD_COUNT, place->source_id, MAX(place->location.line, 1) - 1,
                  MAX(place->location.column, 1) - 1);
    }
    json_raw(&out, "],\n\"strings\":[");
    for (uint32_t i = 0; i < snapshot->texts.ends.count && !out.has_failed; i++)
        json_text(&out, i == 0 ? "" : ",\n", &snapshot->texts, i);
    json_raw(&out, "]}");
    return json_finish(&out);
}
