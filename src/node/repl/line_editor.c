/* line_editor.c: binding('line_editor'): lines from the terminal, edited by libedit on a helper thread.
 *
 * libedit is loaded here and not linked, since with its terminal database it would slow every start of the command.
 * lib/internal/node/repl.js has one read under way at most, and between reads nothing touches the editor. */
#include "node/read_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <termios.h>
#include <unistd.h>

enum { HISTORY_SIZE = 1000 };

#define LIBEDIT_FUNCTIONS(X) X(el_init) X(el_set) X(el_source) X(el_resize) X(el_gets) X(history_init) X(history)
#define LIBEDIT_POINTER(name) __typeof__(name) *(name);
static struct { LIBEDIT_FUNCTIONS(LIBEDIT_POINTER) } libedit;

static struct {
    EditLine *line;
    History *history;
    char *history_path; /* or NULL */
    locale_t locale;    /* UTF-8, as all the command's text is; only the thread that is in libedit uses it */
    int cancel_fd;
    struct termios usual_mode;
    char prompt[8];
    bool was_cancelled, has_keys;
} editor;

/* ---- On the helper thread ---- */

static char *give_prompt(UNUSED EditLine *line) { return editor.prompt; }

/* False at the end of the input, or if the read has been cancelled. */
static bool read_byte(char *byte) {
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {editor.cancel_fd, POLLIN, 0}};
    for (;;) {
        if (poll(sources, COUNT_OF(sources), -1) < 0 && errno != EINTR) return false;
        if ((editor.was_cancelled = sources[1].revents != 0)) return false;
        ssize_t count = sources[0].revents ? read(STDIN_FILENO, byte, 1) : 0;
        if (sources[0].revents && (count >= 0 || (errno != EINTR && errno != EAGAIN))) return count == 1;
    }
}

/* Skips bytes that are no UTF-8. */
static int read_key(UNUSED EditLine *line, wchar_t *key) {
    mbstate_t state = {0};
    for (char byte; read_byte(&byte);) {
        size_t size = mbrtowc(key, &byte, 1, &state);
        if (size == (size_t)-1) {
            state = (mbstate_t){0};
            size = mbrtowc(key, &byte, 1, &state);
        }
        if (size <= 1) return editor.has_keys = true;
        if (size == (size_t)-1) state = (mbstate_t){0};
    }
    return 0;
}

typedef struct LineJob {
    NodeJob job;
    const char *text; /* libedit's, until the next read; or NULL */
} LineJob;

static void remember(const char *text) {
    size_t length = strcspn(text, "\n");
    if (strspn(text, " \t") == length) return;
    char *entry = mem_copy_string(text);
    if (!entry) return;
    entry[length] = '\0';
    HistEvent event;
    libedit.history(editor.history, &event, H_ENTER, entry);
    mem_free(entry);
    if (editor.history_path) libedit.history(editor.history, &event, H_SAVE, editor.history_path);
}

static void run_read(NodeJob *job) {
    int count;
    locale_t usual = uselocale(editor.locale);
    libedit.el_resize(editor.line);
    libedit.el_set(editor.line, EL_PREP_TERM, 1); /* or the kernel would edit keys that come just after the prompt */
    const char *text = libedit.el_gets(editor.line, &count);
    if (text && !editor.was_cancelled) remember(((LineJob *)job)->text = text);
    uselocale(usual);
}

/* ---- On the main worker ---- */

static Value finish_read(Context *cx, NodeJob *job) {
    const char *text = ((LineJob *)job)->text;
    if (editor.was_cancelled) return value_from_bool(editor.has_keys);
    return text ? result_from_string(string_from_utf8(cx, text, strcspn(text, "\n"))) : VALUE_NULL;
}

/* read(prompt): a promise for the line, or for null at the end of the input. If it is cancelled, for whether any key
 * had been pressed. */
static Value editor_read(Context *cx, Args args) {
    static const NodeJobType type = {.run = run_read, .finish = finish_read};
    String *prompt;
    NodeJob *job;
    TRY(prompt, args_string(cx, args, 0, "prompt"));
    editor.prompt[chars_to_utf8(string_chars(prompt), editor.prompt, sizeof editor.prompt - 1, NULL)] = '\0';
    editor.was_cancelled = editor.has_keys = false;
    eventfd_read(editor.cancel_fd, &(eventfd_t){0}); /* a cancel() that came too late for the last one */
    TRY(job, node_job_new(cx, &type, sizeof(LineJob)));
    return node_job_start(cx, job);
}

static Value editor_cancel(UNUSED Context *cx, UNUSED Args args) {
    eventfd_write(editor.cancel_fd, 1);
    return VALUE_UNDEFINED;
}

/* The process may exit in the middle of a line. */
static void restore_terminal(void) { tcsetattr(STDIN_FILENO, TCSANOW, &editor.usual_mode); }

static bool load_libedit(void) {
    void *library = dlopen(LIBEDIT_SONAME, RTLD_NOW | RTLD_LOCAL);
#define LIBEDIT_LOOKUP(name) &&(libedit.name = dlsym(library, #name))
    return library LIBEDIT_FUNCTIONS(LIBEDIT_LOOKUP);
}

static bool make_editor(void) {
    static const char *const bindings[][2] = {{"^R", "em-inc-search-prev"}, {"^W", "ed-delete-prev-word"},
                                              {"^I", "ed-insert"},          {"\\e[3~", "ed-delete-next-char"},
                                              {"\\e[1;5C", "em-next-word"}, {"\\e[1;5D", "ed-prev-word"}};
    if (!(editor.line = libedit.el_init("mayfly", stdin, stdout, stderr)) || !(editor.history = libedit.history_init()))
        return false;
    HistEvent event;
    libedit.history(editor.history, &event, H_SETSIZE, HISTORY_SIZE);
    libedit.history(editor.history, &event, H_SETUNIQUE, 1);
    if (editor.history_path) libedit.history(editor.history, &event, H_LOAD, editor.history_path);
    libedit.el_set(editor.line, EL_EDITOR, "emacs");
    libedit.el_set(editor.line, EL_HIST, libedit.history, editor.history);
    libedit.el_set(editor.line, EL_PROMPT, give_prompt);
    libedit.el_set(editor.line, EL_GETCFN, read_key);
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        libedit.el_set(editor.line, EL_BIND, bindings[i][0], bindings[i][1], NULL);
    libedit.el_source(editor.line, NULL);
    return true;
}

/* open(historyPath): once, if standard input and output are terminals. The path may be empty. */
static Value editor_open(Context *cx, Args args) {
    String *path;
    const char *text;
    TRY(path, args_string(cx, args, 0, "path"));
    TRY(text, path_to_utf8(cx, path, &(size_t){0}));
    if (!load_libedit()) return throw_coded_error(cx, "ERR_DLOPEN_FAILED", "The REPL needs libedit: %s", dlerror());
    if (*text && !(editor.history_path = mem_copy_string(text))) return throw_out_of_memory(cx);
    if (!(editor.locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        return throw_system_error(cx, -errno, "newlocale", NULL, NULL);
    if ((editor.cancel_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return throw_system_error(cx, -errno, "eventfd", NULL, NULL);
    if (tcgetattr(STDIN_FILENO, &editor.usual_mode) == 0) atexit(restore_terminal);
    locale_t usual = uselocale(editor.locale);
    bool is_made = make_editor();
    uselocale(usual);
    return is_made ? VALUE_UNDEFINED : throw_out_of_memory(cx);
}

static const PropertySpec properties[] = {
    METHOD("open", 1, editor_open),
    METHOD("read", 1, editor_read),
    METHOD("cancel", 0, editor_cancel),
};

const Feature line_editor_feature = {
    .name = "line_editor",
    BINDINGS(BINDING("line_editor", properties)),
};
