from tests.cli.running import run

TABLE = b"dose [mg];arm;day\n1,5;a;31.01.2024\nNA;\x1b[31mb;01.02.2024\n3;a;\n"


def test_json_gives_rows_kinds_and_missing_values():
    document = run("outsample inspect - --json", stdin=TABLE).json
    found = [(column["name"], column["kind"], column["missing"]) for column in document["columns"]]
    assert found == [("dose [mg]", "number", 1), ("arm", "category", 0), ("day", "date", 1)]
    assert document["rows"] == 3


def test_the_summary_shows_cells_as_text():
    text = run("outsample inspect -", stdin=TABLE).out
    assert "\x1b" not in text
    for shown in ("3 rows, 3 columns", "dose [mg]", "1.5 to 3", r"\x1b[31mb", "2024-01-31 to"):
        assert shown in text


def test_options_reach_the_reader():
    ran = run("outsample inspect - --json --kind day category --missing a", stdin=TABLE)
    _, arm, day = ran.json["columns"]
    assert (arm["missing"], day["kind"]) == (2, "category")


def test_bad_input_exits_with_2_and_one_message():
    ran = run("outsample inspect -", status=2)
    message = "error: standard input is empty.\n  Check that the table was written to it.\n"
    assert (ran.out, ran.err) == ("", message)
