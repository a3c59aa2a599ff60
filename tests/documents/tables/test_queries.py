from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from documents.tables.engine import limits
from documents.tables.pool import pool
from tests.client import eventually, ok
from tests.documents.tables.asking import ENDLESS, SALES, query, refusal, rows


@pytest.fixture(autouse=True)
def sales(api, project):
    api.upload(project, "sales.csv", SALES)


def test_money_is_exact_and_reading_is_all_the_scope_it_takes(api_for, owner, project):
    reader = api_for(owner, ["projects:read"])
    sql = "WITH w AS (FROM sales WHERE region = 'West') SELECT sum(amount) = 0.30 AS same, sum(amount) AS total FROM w;"
    assert ok(query(reader, project, sql)) == {"columns": ["same", "total"], "rows": [[True, 0.3]], "truncated": False}


def test_values_that_json_would_change_come_as_text(api, project):
    sql = "SELECT 9007199254740993, 12345678901234567.89, 'inf'::DOUBLE, DATE '2026-01-02', [1.5], NULL"
    assert rows(api, project, sql) == [["9007199254740993", "12345678901234567.89", "inf", "2026-01-02", [1.5], None]]


def test_products_of_amounts_and_rates_do_not_overflow(api, project):
    api.upload(project, "loans.csv", "Amount,Rate,Fee\n987654321.25,0.123456,1.054321\n")
    [[product]] = rows(api, project, "SELECT sum(amount * rate * fee) FROM loans")
    assert Decimal(product) == Decimal("987654321.25") * Decimal("0.123456") * Decimal("1.054321")


def test_durations_are_shown_and_summed_as_durations(api, project):
    ages = "SELECT age(DATE '2020-03-01', DATE '2010-01-01') AS age, [INTERVAL 1 YEAR] AS age; -- both"
    assert ok(query(api, project, ages))["rows"] == [["10 years 2 months", ["1 year"]]]
    shifts = "WITH shifts AS (SELECT region, to_minutes((amount * 1000)::INT) AS worked FROM sales)"
    sums = "SELECT 'é', sum(worked), sum(worked) FILTER (region = 'West') AS west, sum(1) FROM shifts"
    result = ok(query(api, project, f"{shifts} {sums}"))
    assert (result["columns"][1:3], result["rows"]) == (["sum(worked)", "west"], [["é", "88:20:00", "05:00:00", 3]])
    running = f"{shifts} SELECT sum(worked) OVER (ORDER BY worked) FROM shifts ORDER BY 1 DESC"
    assert rows(api, project, running) == [["88:20:00"], ["05:00:00"], ["01:40:00"]]


def test_a_result_is_cut_at_its_limits(api, project):
    for sql, count in [
        ("FROM range(1000)", 1000),
        ("FROM range(10000000000)", 1000),
        ("SELECT repeat('x', 1000000) FROM range(9)", 4),
    ]:
        result = ok(query(api, project, sql))
        assert (len(result["rows"]), result["truncated"]) == (count, sql != "FROM range(1000)")
    assert "larger than the limit" in refusal(api, project, "SELECT repeat('x', 5000000)")
    assert "characters" in refusal(api, project, "SELECT 1" + " + 1" * limits.SQL_CHARACTERS)
    assert refusal(api, project, "SELECT " + "(" * 5000 + "1" + ")" * 4999)


def test_it_can_do_nothing_but_read_its_own_tables(api, project, tmp_path):
    secret, written = tmp_path / "secret.csv", tmp_path / "written.csv"
    secret.write_text("a\n1\n")
    elsewhere = api.new_project()
    api.upload(elsewhere, "theirs.csv", "a\n2\n")
    assert rows(api, elsewhere, "FROM theirs") == [[2]]
    for sql in [
        "DROP TABLE sales",
        "SELECT 1; DROP TABLE sales",
        "WITH gone AS (DELETE FROM sales RETURNING *) FROM gone",
        "WITH gone AS (UPDATE sales SET amount = 0 RETURNING *) FROM gone",
        "WITH more AS (INSERT INTO sales VALUES ('x', 1) RETURNING *) FROM more",
        "EXPLAIN ANALYZE DELETE FROM sales",
        "CREATE TABLE copy AS FROM sales",
        f"COPY sales TO '{written}'",
        f"FROM read_csv('{secret}')",
        f"FROM '{secret}'",
        f"ATTACH '{written}'",
        "LOAD json",
        "SET enable_external_access = true",
        "PRAGMA database_list",
        "SHOW ALL TABLES",
        "SELECT current_setting('home_directory')",
        "FROM duckdb_settings()",
        "SELECT pg_sleep(1)",
        "FROM (WITH duckdb_tables AS (SELECT 1) FROM duckdb_tables) a, duckdb_tables",
        "FROM information_schema.tables",
        "FROM query('DELETE FROM sales')",
        "FROM theirs",
        "FROM query_table('theirs')",
        "-- nothing",
    ]:
        assert query(api, project, sql).status_code == 422, sql
    assert rows(api, project, "SELECT sum(amount) FROM sales") == [[5.3]]
    assert not written.exists()


def test_an_error_names_the_nearest_tables_and_columns(api, project):
    api.upload(project, "staff.csv", "Person\nAnn\n")
    assert 'columns: sales ("' in refusal(api, project, "FROM sale")
    assert 'sales ("Amount", "Region")' in refusal(api, project, "SELECT amont FROM sales")


def test_a_query_past_its_memory_is_stopped_and_the_next_works(api, project):
    assert "memory limit" in refusal(api, project, "SELECT length(repeat(region, 1000000000)) FROM sales")
    assert rows(api, project, "SELECT count(*) FROM sales") == [[3]]


def test_a_query_past_its_time_is_stopped(api, project, monkeypatch):
    pool.stop()
    monkeypatch.setattr(limits, "CPU_SECONDS_PER_CALL", 1)
    assert "time limit of 1 seconds" in refusal(api, project, ENDLESS)
    pool.stop()


def test_others_go_on_beside_an_endless_query(api, outsider_api, project):
    with ThreadPoolExecutor(1) as threads:
        rows(api, project, "FROM sales")
        children = set(pool.free)
        endless = threads.submit(refusal, api, project, ENDLESS)
        [busy] = eventually(lambda: children - set(pool.free))
        assert rows(outsider_api, outsider_api.new_project(), "SELECT 1") == [[1]]
        assert not endless.done()
        busy.process.kill()
        assert "stopped" in endless.result()
