"""Every source gives the same model; and what is particular to a cluster of worker processes."""

import gc
import json
import os
import socket
from functools import cache

import dask
import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster, get_task_stream
from polars.testing import assert_frame_equal

import betahat as bh
from betahat.cli import main
from betahat.errors import DataError, FileError, ModelError, OptionError
from betahat.sources.cluster import client as cluster
from betahat.sources.cluster import files as cluster_files
from betahat.sources.opening import Access, open_table
from betahat.sources.source import add
from betahat.sources.stored import FileTable
from tests.sources.tables import FORMULA, assert_same_fit, make_table, uneven

pytestmark = [pytest.mark.usefixtures("small_pieces"), pytest.mark.xdist_group("cluster")]
TABLE = make_table(600)
SOURCES = ["parquet", "csv", "lazy", "dask", "dask on workers", "parquet on workers", "csv on workers"]


@pytest.fixture(scope="module")
def workers():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set(scheduler=None),  # a default client may leave its scheduler set for later tests
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=http, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client
        gc.collect()  # the clients that models opened close while their scheduler is still there


@pytest.fixture
def client(workers):
    with Client(workers.scheduler.address) as default:
        yield default


def partitioned(table, cut=uneven):
    return dd.from_map(lambda part: part, [part.to_pandas() for part in cut(table)])


def fitted(kind, formula, table, request, cut=uneven):
    folder, suffix = request.getfixturevalue("tmp_path"), kind.split()[0]
    if suffix == "dask":
        if kind != suffix:
            request.getfixturevalue("client")
        return bh.logit(formula, partitioned(table, cut))
    if suffix == "lazy":
        return bh.logit(formula, pl.concat([part.lazy() for part in cut(table)]), memory="1MB")
    for number, part in enumerate(cut(table)):
        getattr(part, f"write_{suffix}")(folder / f"{number}.{suffix}")
    if kind == suffix:
        return bh.logit(formula, folder, memory="50kB")
    return bh.logit(formula, folder, cluster=request.getfixturevalue("workers").scheduler.address)


@cache
def in_memory(rows):
    return bh.logit(FORMULA, make_table(rows))


@pytest.mark.parametrize("rows", [3000, 45_000])
@pytest.mark.parametrize("kind", SOURCES)
def test_every_source_gives_the_frames_model(kind, rows, request, monkeypatch):
    monkeypatch.setattr(cluster_files, "_PART_ROWS", (1000, 20_000))
    monkeypatch.setattr(cluster, "_FAN_IN", 3)
    model, expected = fitted(kind, FORMULA, make_table(rows), request), in_memory(rows)
    assert_same_fit(model, expected)
    assert_same_fit(model, expected, cluster="school")
    assert_frame_equal(model.augment().fill_nan(None), expected.augment(), check_dtypes=False)


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
@pytest.mark.parametrize("kind", ["parquet", "dask on workers"])
def test_the_whole_analysis_runs_there(kind, request):
    model, expected = fitted(kind, FORMULA, TABLE, request), in_memory(600)
    assert_frame_equal(model.confint(), expected.confint())
    assert_frame_equal(model.anova(), expected.anova())
    assert_same_fit(model, expected, vcov="HC3")
    assert model.roc().auc == pytest.approx(expected.roc().auc)
    assert model.hosmer_lemeshow().statistic == pytest.approx(expected.hosmer_lemeshow().statistic)
    assert str(model.summary()) == str(expected.summary())


def report_text(model, folder):
    model.report(folder / "report.md")
    return (folder / "report.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def frames_report(tmp_path_factory):
    return report_text(bh.logit("y ~ x", TABLE), tmp_path_factory.mktemp("report"))


@pytest.mark.parametrize("kind", ["parquet", "dask on workers"])
def test_a_report_is_that_of_the_frame(kind, request, tmp_path_factory, frames_report, monkeypatch):
    monkeypatch.setattr(FileTable, "_fits", lambda *_: False)  # streamed, with room for exact quantiles
    model = fitted(kind, "y ~ x", TABLE, request, cut=lambda table: table.iter_slices(400))
    assert report_text(model, tmp_path_factory.mktemp("report")) == frames_report


def test_the_command_line_fits_on_a_cluster(workers, tmp_path, capsys):
    for number, part in enumerate(uneven(TABLE)):
        part.write_csv(tmp_path / f"{number}.csv")
    command = ["logit", str(tmp_path / "*.csv"), FORMULA, "--json", "--ci", "wald"]
    with get_task_stream(workers) as stream:
        assert main([*command, "--cluster", workers.scheduler.address]) == 0
    found = pl.DataFrame(json.loads(capsys.readouterr().out)["coefficients"])
    assert_frame_equal(found, in_memory(600).coefficients())
    assert any("betahat-summarise" in str(task["key"]) for task in stream.data)


@pytest.mark.parametrize("kind", ["csv", "dask on workers"])
def test_separation_in_the_last_partition_is_found(kind, request):
    table = TABLE.with_columns(y=pl.when(pl.col("region") == "abroad").then(1).otherwise("y"))
    with pytest.warns(bh.BetahatWarning):
        model, expected = (
            fitted(kind, "y ~ x + I(region == 'abroad')", table, request),
            bh.logit("y ~ x + I(region == 'abroad')", table),
        )
    assert model.coef == pytest.approx(expected.coef)
    assert np.inf in model.coef.values()


def test_offsets_are_true_and_merges_are_in_order_and_may_change_their_argument(client, monkeypatch):
    monkeypatch.setattr(cluster, "_FAN_IN", 2)
    monkeypatch.setattr(cluster, "_SMALL_JOB", 0)
    source = open_table(partitioned(TABLE), Access()).source(["y"])
    found = source.reduce(lambda rows: list(range(rows.offset, rows.offset + rows.size)), list.__iadd__, 50)
    assert found == list(range(600))
    assert os.getpid() not in source.reduce(lambda rows: [os.getpid()], add, 50)


def test_errors_come_back_in_the_users_language(client):
    table = TABLE.with_columns(TABLE["income"].clone().scatter([300, 590], -1.0))
    with pytest.raises(DataError, match="fila 301"):
        bh.logit(FORMULA, partitioned(table), lang="es")


def dying_once(marker, function):
    """`function`, except that the first process to call it dies on the spot."""

    def fatal(*arguments, **keywords):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return function(*arguments, **keywords)
        os._exit(1)

    return fatal


def test_a_worker_killed_during_a_fit_changes_nothing(client, tmp_path, monkeypatch):
    expected, reduce, passes = bh.logit(FORMULA, partitioned(TABLE)), cluster.ClusterSource.reduce, []

    def third_merge_kills(self, task, merge, block_rows):
        passes.append(task)
        return reduce(
            self, task, dying_once(tmp_path / "died", merge) if len(passes) == 3 else merge, block_rows
        )

    monkeypatch.setattr(cluster.ClusterSource, "reduce", third_merge_kills)
    model = bh.logit(FORMULA, partitioned(TABLE))
    assert (tmp_path / "died").exists()
    assert_frame_equal(model.coefficients(), expected.coefficients(), check_exact=True)


def test_rows_that_come_out_differently_after_a_death_are_refused(client, tmp_path):
    frame = partitioned(TABLE).map_partitions(
        lambda part: part.assign(x=np.random.default_rng().random(len(part)))
    )
    source = open_table(frame, Access()).source(["x"])
    with pytest.raises(DataError, match="computed again"):
        source.reduce(dying_once(tmp_path / "died", lambda rows: rows.size), add, 1000)


def test_workers_name_the_file_at_fault(workers, tmp_path):
    TABLE.write_csv(tmp_path / "a.csv")
    TABLE.with_columns(TABLE["income"].clone().scatter(11, -1.0), count=pl.lit("many")).write_csv(
        tmp_path / "b.csv"
    )
    with pytest.raises(DataError, match=r"data row 12 of .*b\.csv"):
        bh.logit("y ~ log(income)", tmp_path, cluster=workers)
    with pytest.raises(DataError, match=r"numbers in .*a\.csv.*text in .*b\.csv"):
        bh.logit("y ~ count", tmp_path, cluster=workers)
    with pytest.raises(FileError, match="There is no file"):
        bh.logit("y ~ x", tmp_path / "c.csv", cluster=workers)


def test_a_closed_client_is_a_clear_refusal(client):
    model = bh.logit("y ~ x", partitioned(TABLE))
    client.close()
    with pytest.raises(ModelError, match="no longer has the rows"):
        model.predict()


def test_an_address_where_nothing_answers_is_refused():
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(OptionError, match="No Dask scheduler answers"):
            open_table("data.csv", Access(cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}"))
