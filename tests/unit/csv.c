/* CSV files as people save them: the same table as from the clean file, or a message that helps. */
#include "base/system.h"
#include "storage/csv/common.h"
#include "support/tables.h"
#include "support/test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static const char sales[] = "order_id,customer,city,amount,quantity,order_date,paid\n"
                            "1001,Acme Tools,Brookvale,1250.50,3,2022-03-14,true\n"
                            "1002,Birch and Co,Elmwick,87.25,12,2022-11-02,false\n"
                            "1003,Cedar Mills,Cedarton,15300.00,1,2022-07-25,true\n"
                            "1004,Delta Foods,Brookvale,4.99,250,2022-01-31,true\n"
                            "1005,Ember Labs,Elmwick,620.75,7,2022-12-19,false\n";

static const char sales_table[] = "order_id:int customer:string city:string amount:double "
                                  "quantity:int order_date:date paid:boolean\n"
                                  "1001|Acme Tools|Brookvale|1250.5|3|2022-03-14|true\n"
                                  "1002|Birch and Co|Elmwick|87.25|12|2022-11-02|false\n"
                                  "1003|Cedar Mills|Cedarton|15300.0|1|2022-07-25|true\n"
                                  "1004|Delta Foods|Brookvale|4.99|250|2022-01-31|true\n"
                                  "1005|Ember Labs|Elmwick|620.75|7|2022-12-19|false\n";

typedef struct Attempt {
    const char *path, *options, *table;
} Attempt;

static void attempt(Context *cx, void *argument) {
    Attempt *attempt = argument;
    const Table *table = table_at(cx, attempt->path, attempt->options);
    attempt->table = string_format(cx, "%s\n%s", columns_text(cx, table), rows_text(cx, table));
}

/* The table, or the error's message. */
static const char *read_path(Context *cx, const char *path, const char *options) {
    Attempt one = {path, options, nullptr};
    return protect(cx, attempt, &one) ? one.table : string_copy(cx, cx->error.message);
}

static const char *saved(Context *cx, const char *content) {
    return scratch_file(cx, scratch_folder(cx), "sales.csv", content);
}

static const char *read_text(Context *cx, const char *content, const char *options) {
    return read_path(cx, saved(cx, content), options);
}

static const char *replaced(Context *cx, const char *text, const char *old, const char *new) {
    Text result = text_make(cx);
    for (const char *at = nullptr; (at = strstr(text, old)); text = at + strlen(old)) {
        text_format(&result, "%.*s%s", (int)(at - text), text, new);
    }
    text_add(&result, text);
    return text_string(&result);
}

TEST(untidy_forms_give_the_clean_table) {
    /* What goes before the text, and then pairs of what is replaced throughout. */
    static const char *const forms[][10] = {
        {""},
        {"", ",", ";"},
        {"", ",", "\t"},
        {"", ",", "|"},
        {"", ",", ";", ".", ","},
        {"", ",", ";", ".", ",", "1250", "1.250", "15300", "15.300"},
        {"", ",", ";", ".", ",", "1250", "1\u00A0250", "15300", "15 300"},
        {"", "1250.50", "\"1,250.50\"", "15300.00", "\"15,300.00\""},
        {"\"", ",", "\",\"", "\n", "\"\n\"", "19\",\"false\"\n\"", "19\",\"false\"", ".", ","},
        {"", "\n", "\r\n"},
        {"", "\n", "\r"},
        {"", "true\n", "true\r\n"},
        {"", "19,false\n", "19,false"},
        {"\xEF\xBB\xBF"},
        {"\xEF\xBB\xBF", "order_id", "\"order_id\""},
        {"\n\n", "true\n", "true\n\n   \n"},
        {"", "false\n", "false\n,,,,,,\n\"\", ,,,,,\n"},
        {"Sales, first half\n\n"},
        {"Sales report\n"},
        {"Sales report,,,,,,\r\n,,,,,,\r\n"},
        {"Exported by,Shop\nOn,2023-01-05\n"},
        {"Sales, all of them\n", ",", ";", ".", ","},
        {"sep=;\n", ",", ";"},
        {"", "\n", ",\n"},
        {"", "e\n", "e,\n"},
        {"", "paid", "paid,"},
        {",", "\n1", "\n,1"},
        {"", ",", ", "},
        {" ", ",", " , ", "\n", " \n "},
        {"", ",Elmwick", ", Elmwick ", "Tools", "Tools  "},
        {"", ",Acme Tools,", ", \"Acme Tools\" ,"},
        {"", "true", "TRUE", "false", "False"},
        {"", "1250.50", "1.2505E3", "87.25", "+87.25"},
        {"", "-", "/"},
        {"", "2022-03-14", "14/03/2022", "2022-11-02", "2/11/2022"},
        {"", "2022-03-14", "3/14/2022", "2022-11-02", "11/2/2022"},
        {"", "2022-11-02", "02.11.2022"},
        {"", "2022-03-14", "14 Mar 2022", "2022-11-02", "\"November 2, 2022\"", "2022-07-25",
         "25-JUL-2022"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *text = sales;
        for (const char *const *pair = forms[i] + 1; *pair; pair += 2) {
            text = replaced(cx, text, pair[0], pair[1]);
        }
        text = string_format(cx, "%s%s", forms[i][0], text);
        const char *table = read_text(cx, text, nullptr);
        if (strcmp(table, sales_table) != 0) {
            fail_msg("%s\ngives\n%s", text, table);
        }
    }
}

TEST(types_and_values_are_as_written) {
    static const char *const cases[][3] = {
        {"a,b,c,d\n2147483647,2147483648,-9223372036854775809,1\n-2147483648,1,2,1e2\n", nullptr,
         "a:int b:bigint c:decimal(20,0) d:double\n2147483647|2147483648|-9223372036854775809|1.0\n"
         "-2147483648|1|2|100.0\n"},
        {"a,b,c\nNaN,1,\n-Inf,n/a,\n", nullptr,
         "a:double b:string c:string\nNaN|1|null\n-Infinity|n/a|null\n"},
        {"t\n2022-01-02\n2022-01-02T03:04:05.5+01:00\n1/13/2022 12:30 AM\n", nullptr,
         "t:timestamp\n2022-01-02 00:00:00\n2022-01-02 02:04:05.5\n2022-01-13 00:30:00\n"},
        {"d,v,ip,phone\n2022-02-30,1.2.10,192.168.100.200,555 123 456\n", nullptr,
         "d:string v:string ip:string phone:string\n2022-02-30|1.2.10|192.168.100.200|555 123 "
         "456\n"},
        {"a,b\n03/04/2022,25/04/2022\n", nullptr, "a:date b:date\n2022-04-03|2022-04-25\n"},
        {"a\n8 300\n1 250 000\n", nullptr, "a:int\n8300\n1250000\n"},
        {"a;b\n1.250;0,5\n", nullptr, "a:int b:double\n1250|0.5\n"},
        {"a,b\n1.250,x\n", nullptr, "a:double b:string\n1.25|x\n"},
        {"a,A,,b\n1,2,3,4\n", nullptr, "a0:int A1:int _c2:int b:int\n1|2|3|4\n"},
        {"t,b\n\"1969-12-31T23:59:59.25Z\",\"True\"\n2020-02-29 01:02:03.000004,FALSE\n", nullptr,
         "t:timestamp b:boolean\n1969-12-31 23:59:59.25|true\n2020-02-29 01:02:03.000004|false\n"},
        {"a,b\n", nullptr, "a:string b:string\n"},
        {"tags\nx|y\nu|v\n", nullptr, "tags:string\nx|y\nu|v\n"},
        {"a,b\n5\" disk,\"say \"\"hi\"\"\"\n\"C:\\\",\" x \"\n", nullptr,
         "a:string b:string\n5\" disk|say \"hi\"\nC:\\| x \n"},
        {"a,b\n\"say \\\"hi\\\", ok\",1\n", nullptr, "a:string b:int\nsay \"hi\", ok|1\n"},
        {"n,text\n1, prose that was cut anywher\n2,keeps its blanks \n", nullptr,
         "n:int text:string\n1| prose that was cut anywher\n2|keeps its blanks \n"},
        {"a,b\n1, x \n", "ignoreLeadingWhiteSpace=false", "a:int b:string\n1| x\n"},
        {"a,b\n1,\"\"\nNA,NA\n", "nullValue=NA", "a:int b:string\n1|\nnull|null\n"},
        {"a\n-1\n2\n", "nullValue=-1", "a:int\nnull\n2\n"},
        {"a,b\n007,2\n", "inferSchema=false", "a:string b:string\n007|2\n"},
        {"# it's \"odd\na,b\n#1,2\n3,#\n", "comment=#", "a:int b:string\n3|#\n"},
        {"a,b\n,\n1,2\n", "skipEmptyRows=false", "a:int b:int\nnull|null\n1|2\n"},
        {"d\n20220314\n", "dateFormat=yyyyMMdd", "d:date\n2022-03-14\n"},
        {"1,2\n3,4\n5,6\n", "header=false&skipRows=1", "_c0:int _c1:int\n3|4\n5|6\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(read_text(cx, cases[i][0], cases[i][1]), cases[i][2]);
    }
}

TEST(a_doubt_names_its_line_and_the_option_that_settles_it) {
    static const struct {
        const char *text, *line, *hint, *options, *rows;
    } cases[] = {
        {"n,d\n1,01/01/2022\n2,03/04/2022\n", "line 3: in the column `d`, '03/04/2022'",
         "dateFormat", "dateFormat=M/d/yyyy", "2|2022-03-04"},
        {"t\r\n03/04/2022 5:06\r\n", "line 2", "timestampFormat", "timestampFormat=d/M/yyyy H:mm",
         "2022-04-03 05:06:00"},
        {"d\n14/03/22\n", "line 2", "dateFormat", "dateFormat=d/M/yy", "2022-03-14"},
        {"n;x\n7;a\n1,250;b\n", "line 3", "decimalSeparator", "decimalSeparator=,", "1.25|b"},
        {"n;x\n1.250;b\n", "line 2", "decimalSeparator", "decimalSeparator=,", "1250|b"},
        {"a,b\n\"x\ny\",2\n3\n4,5\n", "line 4: this row has 1 field,", "PERMISSIVE",
         "mode=PERMISSIVE", "3|null\n4|5"},
        {"a,b\n1,2\n3,4,5\n6,7\n", "line 3: this row has 3", "DROPMALFORMED", "mode=dropMalformed",
         "1|2\n6|7"},
        {"a,b\n1,x\n2,caf\xe9\n", "line 3", "encoding", "encoding=windows-1252", "2|café"},
        {"caf\xe9,b\n1,x\n", "line 1", "encoding", "charset=latin1", "café:int"},
        {"a,b\n1,\"x\n2,y\n", "line 2: a quote opens", "quote ''", "quote=", "1|\"x\n2|y"},
        {"a,b\n1,x\n2,\"Big\" Joe\n", "line 3", "quote ''", "quote=", "2|\"Big\" Joe"},
        {"id,mass\n,kg\n1,5\n2,6\n", "line 2", "headerRows", "headerRows=2", "mass:int\n1|5"},
        {"1,x\n2,y\n", "line 1", "header", "header=false", "1|x\n2|y"},
        {"a,b;c\nx,y;z\n", "line 1", "sep", "sep=;", "x,y|z"},
        {"id,name,n\n1,a,5\n2,b,6\nTotal,,11\n\n", "line 4", "skipFooterRows", "skipFooterRows=1",
         "id:int"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = read_text(cx, cases[i].text, nullptr);
        assert_contains(message, string_format(cx, "sales.csv: %s", cases[i].line));
        assert_contains(message, cases[i].hint);
        assert_contains(read_text(cx, cases[i].text, cases[i].options), cases[i].rows);
    }
    assert_contains(read_text(cx, "", nullptr), "is empty");
    assert_contains(read_text(cx, sales, "heder=true"), "The nearest is header");
    assert_contains(read_text(cx, sales, "sep=\""), "the same character");
    assert_contains(read_text(cx, sales, "headerRows=500"), "from 1 to");

    const char *path = saved(cx, "");
    file_replace(cx, path,
                 "\xff\xfe"
                 "n\0\n\0\x37\0",
                 8);
    assert_contains(read_path(cx, path, nullptr), "UTF-16");
    assert_string_equal(read_path(cx, path, "encoding=UTF-16"), "n:int\n7\n");
    assert_contains(read_text(cx, "a\nb\n\xe9\n", "encoding=ASCII"), "line 3: it is not text in");
}

static void common_numbers_read_as_the_c_library_reads_them(void **) {
    uint64_t seed = 1;
    size_t accepted = 0;
    for (int trial = 0; trial < 300000; trial++) {
        char text[40] = {};
        size_t length = 1 + random_below(&seed, 22);
        for (size_t i = 0; i < length; i++) {
            text[i] = "0123456789012345678901234567890123456789...-/:\xff"[random_below(&seed, 47)];
        }
        PlainNumber number;
        double real = 0;
        if (read_plain_number((Field){text, length}, '.', &number) && plain_double(number, &real)) {
            char *end = nullptr;
            assert_true(strtod(text, &end) == real && end == text + length);
            accepted++;
        }
    }
    assert_true(accepted > 90000);
}

/* A few chunks of rows whose quoted text looks like rows, so that guesses at where one starts go
 * wrong. One field is longer than a chunk, and the last row changes two types. */
static const char *tricky_file(Context *cx, uint64_t seed, const char **expected) {
    static const char *const pieces[] = {"\n7,a,8\n", "\"", ",",      "\r\n",
                                         "word",      "é",  "\n1,\"", "x y"};
    Text file = text_make(cx);
    Text table = text_make(cx);
    text_add(&file, "n,text,m\n");
    text_add(&table, "n:double text:string m:string\n");
    for (int row = 0; row < 20000; row++) {
        text_format(&file, "%d,\"", row);
        text_format(&table, "%d.0|", row);
        for (uint64_t count = row == 9000 ? 300000 : 1 + random_below(&seed, 20); count > 0;
             count--) {
            const char *piece =
                pieces[random_below(&seed, row % 5000 < 2500 ? COUNT_OF(pieces) : 1)];
            text_format(&file, "%s%s", piece, strchr(piece, '"') ? "\"" : "");
            text_add(&table, piece);
        }
        text_format(&file, "\",%d%s", row, row % 3 ? "\n" : "\r\n");
        text_format(&table, "|%d\n", row);
    }
    text_add(&file, "0.5,end,late");
    text_add(&table, "0.5|end|late\n");
    *expected = text_string(&table);
    return text_string(&file);
}

TEST(quoted_line_breaks_may_span_chunks) {
    const char *expected = nullptr;
    const char *text = tricky_file(cx, 2, &expected);
    assert_true(strcmp(read_text(cx, text, nullptr), expected) == 0);
}

static void append_gzip(const char *path, const char *text, size_t size) {
    gzFile file = gzopen(path, "ab1");
    assert_int_equal(gzwrite(file, text, (unsigned)size), size);
    assert_int_equal(gzclose(file), Z_OK);
}

TEST(gzip_is_read_from_the_middle_and_checked) {
    const char *path = scratch_file(cx, scratch_folder(cx), "sales.csv.gz", "");
    append_gzip(path, sales, strlen(sales));
    assert_string_equal(read_path(cx, path, nullptr), sales_table);

    Text rows = text_make(cx);
    Text expected = text_make(cx);
    for (int row = 0; row < 40000; row++) {
        text_format(&rows, "%d,%0150dx\n", row, row * 7919);
        text_format(&expected, "%d|%0150dx\n", row, row * 7919);
    }
    path = scratch_file(cx, scratch_folder(cx), "large.csv.gz", "");
    append_gzip(path, "a,b\n", 4);
    append_gzip(path, rows.data, 5000001);
    append_gzip(path, rows.data + 5000001, rows.length - 5000001);
    assert_true(strcmp(rows_text(cx, table_at(cx, path, nullptr)), text_string(&expected)) == 0);

    Text bytes = file_read(cx, path);
    file_replace(cx, path, bytes.data, bytes.length - 5);
    assert_contains(read_path(cx, path, nullptr), "large.csv.gz: its gzip data is cut short");
    bytes.data[bytes.length / 2] ^= 1;
    file_replace(cx, path, bytes.data, bytes.length);
    assert_contains(read_path(cx, path, nullptr), "large.csv.gz: its gzip data is corrupt");
}

static void read_second_morsel(Context *cx, void *cursor) { scan_seek(cx, cursor, 1); }

/* As `cp -p` would do it: the file keeps its inode, size and time of modification. */
static void overwrite_first_row(const char *path) {
    struct stat status;
    int descriptor = open(path, O_WRONLY);
    assert_int_equal(fstat(descriptor, &status), 0);
    assert_int_equal(pwrite(descriptor, "7", 1, strlen("n\n")), 1);
    assert_int_equal(futimens(descriptor, (struct timespec[]){status.st_atim, status.st_mtim}), 0);
    close(descriptor);
}

static void cut_short(const char *path) { assert_int_equal(truncate(path, 6), 0); }
static void take_away(const char *path) { assert_int_equal(unlink(path), 0); }

TEST(a_file_that_changes_is_an_error_and_is_then_read_anew) {
    static const struct {
        void (*change)(const char *path);
        const char *afterwards;
    } cases[] = {{cut_short, "n:int\n0\n1\n"},
                 {overwrite_first_row, "n:int\n7\n1\n"},
                 {take_away, "There is no file"}};
    Text text = text_make(cx);
    text_add(&text, "n\n");
    for (int row = 0; row < 100000; row++) {
        text_format(&text, "%d\n", row);
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = saved(cx, text_string(&text));
        ScanRequest request = request_for(cx, table_at(cx, path, nullptr));
        ScanCursor *cursor = scan_seek_own(cx, scan_begin(cx, &request), 0);
        cases[i].change(path);
        assert_raises(cx, "FAILED_READ_FILE", read_second_morsel, cursor);
        assert_contains(cx->error.message, "changed while it was being read");
        assert_contains(read_path(cx, path, nullptr), cases[i].afterwards);
    }
}

TEST(a_quick_rewrite_of_the_same_size_is_seen) {
    const char *path = saved(cx, "n\nx\n");
    assert_string_equal(read_path(cx, path, nullptr), "n:string\nx\n");
    overwrite_first_row(path);
    assert_string_equal(read_path(cx, path, nullptr), "n:int\n7\n");
}

TEST(any_bytes_give_a_table_or_a_message) {
    static const char alphabet[] = "\"\"\\,,;\t\n\n\r 01.-/ax\xff";
    const char *folder = scratch_folder(cx);
    uint64_t seed = 3;
    for (int trial = 0; trial < 1500; trial++) {
        char text[sizeof sales];
        size_t size = random_below(&seed, sizeof sales);
        memcpy(text, sales, size);
        for (uint64_t count = random_below(&seed, trial % 2 ? 4 : 400); count > 0 && size > 0;
             count--) {
            text[random_below(&seed, size)] = alphabet[random_below(&seed, sizeof alphabet)];
        }
        text[size] = 0;
        const char *path = scratch_file(cx, folder, string_format(cx, "%d.csv", trial), text);
        Attempt one = {path, trial % 3 ? nullptr : "mode=PERMISSIVE", nullptr};
        if (!protect(cx, attempt, &one)) {
            assert_contains(cx->error.message, path);
            assert_null(strstr(cx->error.message, "changed while"));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_forms_give_the_clean_table),
        cmocka_unit_test(types_and_values_are_as_written),
        cmocka_unit_test(a_doubt_names_its_line_and_the_option_that_settles_it),
        cmocka_unit_test(common_numbers_read_as_the_c_library_reads_them),
        cmocka_unit_test(quoted_line_breaks_may_span_chunks),
        cmocka_unit_test(gzip_is_read_from_the_middle_and_checked),
        cmocka_unit_test(a_file_that_changes_is_an_error_and_is_then_read_anew),
        cmocka_unit_test(a_quick_rewrite_of_the_same_size_is_seen),
        cmocka_unit_test(any_bytes_give_a_table_or_a_message),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
