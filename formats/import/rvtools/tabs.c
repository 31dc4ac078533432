#include "formats/import/rvtools/tabs.h"

#include <strings.h>

#include "base/text.h"
#include "formats/cell.h"

enum { INFO = 1 << TAB_INFO, HOST = 1 << TAB_HOST, DATASTORE = 1 << TAB_DATASTORE };
enum { MAX_NUMBER = 1 << 30, MAX_SPELLINGS = 3 };

/* Some exports have RVTools' internal names for headings. */
static const struct {
    const char *headings[MAX_SPELLINGS];
    unsigned read_in, required_in; /* sets of tabs */
    enum { TEXT, NUMBER, FLAG } kind;
} columns[COLUMNS_END] = {
    [COLUMN_HOST] = {{"Host", "vInfoHost", "vHostName"}, INFO | HOST, INFO | HOST},
    [COLUMN_CLUSTER] = {{"Cluster", "vInfoCluster", "vHostCluster"}, INFO | HOST, HOST},
    [COLUMN_DATACENTER] = {{"Datacenter", "vInfoDatacenter", "vHostDatacenter"}, INFO | HOST},
    [COLUMN_VCENTER] = {{"VI SDK Server"}, INFO | HOST},
    [COLUMN_VM] = {{"VM", "vInfoVMName"}, INFO, INFO},
    [COLUMN_POWER] = {{"Powerstate", "vInfoPowerstate"}, INFO, INFO},
    [COLUMN_TEMPLATE] = {{"Template", "vInfoTemplate"}, INFO, 0, FLAG},
    [COLUMN_PLACEHOLDER] = {{"SRM Placeholder", "vInfoSRMPlaceHolder"}, INFO, 0, FLAG},
    [COLUMN_VCPUS] = {{"CPUs", "vInfoCPUs"}, INFO, INFO, NUMBER},
    [COLUMN_MEMORY] = {{"Memory", "vInfoMemory"}, INFO, INFO, NUMBER},
    [COLUMN_CONNECTION] = {{"Connection state"}, INFO},
    [COLUMN_FAULT_TOLERANCE] = {{"FT State"}, INFO},
    [COLUMN_FAILING_OVER] = {{"Vm Failover In Progress"}, INFO, 0, FLAG},
    [COLUMN_PASSTHROUGH] = {{"Fixed Passthru HotPlug"}, INFO, 0, FLAG},
    [COLUMN_LATENCY] = {{"Latency Sensitivity"}, INFO},
    [COLUMN_RULE_KINDS] = {{"Cluster rule(s)", "vInfoClusterRule"}, INFO},
    [COLUMN_RULE_NAMES] = {{"Cluster rule name(s)", "vInfoClusterRuleName"}, INFO},
    [COLUMN_PATH] = {{"Path"}, INFO},
    [COLUMN_ID] = {{"VM ID"}, INFO},
    [COLUMN_UUID] = {{"VM UUID", "SMBIOS UUID", "UUID"}, INFO},
    [COLUMN_CORES] = {{"# Cores", "vHostNumCpuCores"}, HOST, HOST, NUMBER},
    [COLUMN_HOST_MEMORY] = {{"# Memory", "vHostMemorySize"}, HOST, HOST, NUMBER},
    [COLUMN_RUNNING_VMS] = {{"# VMs"}, HOST, 0, NUMBER},
    [COLUMN_RUNNING_VCPUS] = {{"# vCPUs"}, HOST, 0, NUMBER},
    [COLUMN_RUNNING_MEMORY] = {{"vRAM"}, HOST, 0, NUMBER},
    [COLUMN_MAINTENANCE] = {{"in Maintenance Mode"}, HOST, 0, FLAG},
    [COLUMN_QUARANTINE] = {{"in Quarantine Mode"}, HOST, 0, FLAG},
    [COLUMN_VMOTION] = {{"VMotion support"}, HOST, 0, FLAG},
    [COLUMN_EVC] = {{"Current EVC"}, HOST},
    [COLUMN_MAX_EVC] = {{"Max EVC"}, HOST},
    [COLUMN_FAULT_DOMAIN] = {{"vSAN Fault Domain Name"}, HOST},
    [COLUMN_MODEL] = {{"Model", "vHostModel"}, HOST},
    [COLUMN_DATASTORE] = {{"Name"}, DATASTORE, DATASTORE},
    [COLUMN_MOUNTED_BY] = {{"Hosts"}, DATASTORE, DATASTORE},
};

static const char *const tab_names[TABS_END] = {"vInfo", "vHost", "vDatastore"};

struct tab_file {
    struct import *import;
    struct tabs *tabs;
    enum tab tab;
    size_t positions[COLUMNS_END]; /* in the sheet, or NO_COLUMN */
};

static size_t position_of(const struct sheet *sheet, enum column column)
{
    size_t position = NO_COLUMN;
    for (size_t i = 0; i < MAX_SPELLINGS && position == NO_COLUMN; i++)
        if (columns[column].headings[i])
            position = sheet_column(sheet, columns[column].headings[i]);
    return position;
}

static enum tab tab_of(const struct sheet *sheet)
{
    if (position_of(sheet, COLUMN_VM) != NO_COLUMN || position_of(sheet, COLUMN_POWER) != NO_COLUMN)
        return TAB_INFO;
    return position_of(sheet, COLUMN_HOST) != NO_COLUMN ? TAB_HOST : TAB_DATASTORE;
}

/* Tags and custom attributes are columns of their own. */
static bool find_tenant_column(struct tab_file *file, const struct sheet *sheet,
                               struct error *error)
{
    const struct import *import = file->import;
    const char *heading = import->tenant_key ? import->tenant_key : import->tenant_source;
    if (!import->tenant_key && strcmp(heading, "pool") == 0)
        heading = "Resource pool";
    size_t *position = &file->positions[COLUMN_TENANT];
    *position = sheet_column(sheet, heading);
    if (*position == NO_COLUMN)
        *position = sheet_column(sheet, arena_format(&file->import->arena, "vInfo%s", heading));
    if (*position != NO_COLUMN)
        return true;
    if (import->request->tenant_from)
        return error_set(error, ERROR_INPUT, "%s:%zu: has no column headed %s, for --tenant-from",
                         sheet->path, sheet->header_line, text_quoted(heading).text);
    import_note(file->import, NULL, "vInfo has no resource pools to be tenants; see --tenant-from");
    return true;
}

static bool find_columns(struct tab_file *file, const struct sheet *sheet, struct error *error)
{
    file->tab = tab_of(sheet);
    const unsigned tab = 1U << file->tab;
    for (enum column c = 0; c < COLUMNS_END; c++) {
        file->positions[c] = columns[c].read_in & tab ? position_of(sheet, c) : NO_COLUMN;
        if (file->positions[c] == NO_COLUMN && columns[c].required_in & tab)
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: looks like the tab %s, but has no column headed \"%s\"; "
                             "export it with all its columns",
                             sheet->path, sheet->header_line, tab_names[file->tab],
                             columns[c].headings[0]);
    }
    return file->tab != TAB_INFO || find_tenant_column(file, sheet, error);
}

/* Our numbers are whole, so the mark in 16,384 or 1.024 can only separate thousands. */
static bool survey_marks(struct sheet *sheet, void *context, struct error *error)
{
    (void)error;
    const struct tab_file *file = context;
    for (enum column c = 0; c < COLUMNS_END; c++) {
        if (columns[c].kind != NUMBER)
            continue;
        const char *text = sheet_cell(sheet, file->positions[c]), *mark = strpbrk(text, ".,");
        const struct numeral numeral = numeral_read(text, MARK_UNKNOWN, &sheet->row_arena);
        sheet->decimal_marks |= numeral.shown;
        if (numeral.is_ambiguous && mark && strcmp(mark + 1, "000") != 0)
            sheet->decimal_marks |= *mark == ',' ? MARK_POINT : MARK_COMMA;
    }
    return true;
}

static bool read_number(struct sheet *sheet, size_t position, int32_t *number, struct error *error)
{
    size_t count = 0;
    if (strpbrk(sheet_cell(sheet, position), "kKmMgGtT") ||
        !cell_count(sheet, position, &count, error) || count > MAX_NUMBER)
        return cell_refuse(sheet, position, error,
                           "is not a plain whole number up to %d; write it like 4096, with no unit",
                           MAX_NUMBER);
    *number = (int32_t)count;
    return true;
}

/* Spreadsheets drop the empty cells at the end of a row, but they end its line. */
static bool is_cut_short(const struct tab_file *file, const struct sheet *sheet)
{
    if (!*sheet->next.text && !strchr("\r\n", sheet->next.text[-1]))
        return sheet->cells.count < sheet->columns.count;
    for (enum column c = 0; c < COLUMNS_END && file->tab != TAB_DATASTORE; c++)
        if (columns[c].required_in & 1U << file->tab && file->positions[c] >= sheet->cells.count)
            return true;
    return false;
}

/* RVTools writes none, but people add one. In vInfo it is known in any language, since every VM
 * has a power state. */
static bool is_row_of_totals(const struct tab_file *file, const struct sheet *sheet)
{
    const char *host = sheet_cell(sheet, file->positions[COLUMN_HOST]);
    if (file->tab == TAB_INFO)
        return !*sheet_cell(sheet, file->positions[COLUMN_POWER]) &&
               (!*host || inventory_reserves(host));
    return inventory_reserves(host) && !*sheet_cell(sheet, file->positions[COLUMN_CLUSTER]);
}

static bool read_row(struct sheet *sheet, void *context, struct error *error)
{
    struct tab_file *file = context;
    struct arena *arena = &file->import->arena;
    if (is_cut_short(file, sheet))
        return error_set(error, ERROR_INPUT,
                         "%s:%zu: has %zu cells, but the header has %zu; was the file cut off?",
                         sheet->path, sheet->line, sheet->cells.count, sheet->columns.count);
    const enum column key =
        (const enum column[]){COLUMN_VM, COLUMN_HOST, COLUMN_DATASTORE}[file->tab];
    if (is_row_of_totals(file, sheet)) {
        import_skip(file->import,
                    arena_format(arena, "%s:%zu %s", sheet->path, sheet->line,
                                 sheet_cell(sheet, file->positions[key])),
                    "looks like a row of totals");
        return true;
    }
    struct tab_row *row = arena_alloc(arena, 1, sizeof *row);
    *row = (struct tab_row){sheet->path, sheet->line};
    for (enum column c = 0; c < COLUMNS_END; c++) {
        const size_t position = file->positions[c];
        const char *text = sheet_cell(sheet, position);
        bool flag = false;
        row->texts[c] = *text ? arena_text(arena, text) : "";
        if (columns[c].kind == FLAG && !cell_flag(sheet, position, &flag, error))
            return false;
        row->numbers[c] = flag;
        if (columns[c].kind == NUMBER && !read_number(sheet, position, &row->numbers[c], error))
            return false;
    }
    if (!*row->texts[key])
        return cell_refuse(sheet, file->positions[key], error, "is empty; every row needs a name");
    vec_push(&file->tabs->rows[file->tab], row);
    return true;
}

static bool read_file(struct tabs *tabs, struct import *import, const char *path,
                      struct error *error)
{
    static const char *const keys[] = {"Host",  "vInfoHost",  "vHostName",
                                       "Hosts", "Powerstate", NULL};
    struct tab_file file = {import, tabs};
    struct sheet sheet;
    const bool done = sheet_open_any(&sheet, path, keys, error) &&
                      find_columns(&file, &sheet, error) &&
                      sheet_each_row(&sheet, survey_marks, &file, error) &&
                      sheet_each_row(&sheet, read_row, &file, error);
    tabs->is_given[file.tab] = true;
    if (sheet.content.is_guessed)
        import_note(import, path, "is not Unicode, and was read as Windows-1252");
    if (done && !strchr("\r\n", strchr(sheet.content.text, '\0')[-1]))
        import_note(import, path, "has no end to its last line; check that it was not cut off");
    sheet_close(&sheet);
    return done;
}

/* RVTools saves some 25 tabs beside each other, as RVTools_tabNAME.csv. */
static bool is_another_tab(const char *path)
{
    static const char prefix[] = "RVTools_tab";
    const char *slash = strrchr(path, '/'), *name = strcasestr(slash ? slash : path, prefix);
    for (size_t tab = 0; name && tab < TABS_END; tab++)
        if (strncasecmp(name + strlen(prefix), tab_names[tab], strlen(tab_names[tab])) == 0)
            return false;
    return name != NULL;
}

bool tabs_read(struct tabs *tabs, struct import *import, struct error *error)
{
    const char *prices_path = import->request->prices_path;
    VEC_EACH(path, &import->paths) {
        if (is_another_tab(*path))
            import_note(import, *path, "is a tab that is not read");
        else if (!(prices_path && strcmp(*path, prices_path) == 0) &&
                 !read_file(tabs, import, *path, error))
            return false;
    }
    for (size_t tab = TAB_INFO; tab <= TAB_HOST; tab++)
        if (!tabs->is_given[tab])
            return error_set(error, ERROR_INPUT,
                             "%s: the tab %s is missing; give RVTools_tabvInfo.csv and "
                             "RVTools_tabvHost.csv, or their folder",
                             import->request->paths[0], tab_names[tab]);
    return true;
}

void tabs_free(struct tabs *tabs)
{
    for (size_t tab = 0; tab < TABS_END; tab++)
        vec_free(&tabs->rows[tab]);
}

bool tab_row_blame(const struct tab_row *row, struct error *error)
{
    error_prefix(error, "%s:%zu", row->path, row->line);
    return false;
}
