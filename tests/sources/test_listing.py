from datetime import date
from pathlib import Path

import pytest

from betahat.errors import FileError
from betahat.sources.listing import list_files


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def names(paths):
    return [Path(listed.path).name for listed in list_files(paths)]


def test_patterns_and_folders_are_in_natural_order_and_lists_in_their_own(tmp_path):
    touch(
        tmp_path,
        "p-10.csv",
        "p-2.csv",
        "P-1.csv",
        "_SUCCESS",
        ".p-1.csv.crc",
        "README.txt",
        "_temporary/p.csv",
    )
    for paths in (tmp_path, tmp_path / "*.csv", tmp_path / "*", tmp_path / "**" / "*.csv"):
        assert names(paths) == ["P-1.csv", "p-2.csv", "p-10.csv"]
    assert names([tmp_path / "p-10.csv", tmp_path / "p-?.csv"])[0] == "p-10.csv"


def test_a_file_whose_name_looks_like_a_pattern_is_itself(tmp_path):
    touch(tmp_path, "data[1].csv", "data1.csv")
    assert names(tmp_path / "data[1].csv") == ["data[1].csv"]


def test_nothing_to_read_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "*.csv"):
        with pytest.raises(FileError, match="No data file matches"):
            list_files(path)


def test_a_folder_with_one_table_in_two_formats_is_refused(tmp_path):
    touch(tmp_path, "a.csv", "a.parquet")
    with pytest.raises(FileError, match="several kinds"):
        list_files(tmp_path)


def test_folder_names_below_the_root_are_typed_columns(tmp_path):
    root = tmp_path / "run=1"
    touch(root, "year=2024/city=San%20Jos%C3%A9/day=2024-01-31/a.parquet")
    touch(root, "year=__HIVE_DEFAULT_PARTITION__/city=7/day=2024-02-01/a.parquet")
    for paths in (root, root / "**" / "*.parquet", root / "year=*"):
        assert [{name: key.typed.item() for name, key in one.keys.items()} for one in list_files(paths)] == [
            {"year": 2024, "city": "San José", "day": date(2024, 1, 31)},
            {"year": None, "city": "7", "day": date(2024, 2, 1)},
        ]
