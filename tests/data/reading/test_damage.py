"""Damaged and oversized files get one line that names them."""

import gzip
import io
import random
import zipfile

import pytest

from pymoo_sparrow import Transactions, load_rules
from pymoo_sparrow.data.files.bounded import BoundedText
from tests.data.reading.fuzz import SAMPLES, read_or_refuse
from tests.data.reading.spellings import some_table

TABLE = some_table(n=60)


@pytest.mark.parametrize("suffix", [".csv.gz", ".csv.bz2", ".csv.xz", ".zip", ".xlsx", ".parquet"])
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, suffix):
    save = {".xlsx": TABLE.to_excel, ".parquet": TABLE.to_parquet}.get(suffix, TABLE.to_csv)
    save(path := tmp_path / f"data{suffix}", index=False)
    good, rng, n_refused = path.read_bytes(), random.Random(0), 0
    for _ in range(40):
        at = rng.randrange(len(good))
        path.write_bytes(good[:at] + rng.choice([b"", b"\xff" + good[at + 1 :]]))
        try:
            Transactions(path)
        except ValueError as error:
            assert str(error).startswith(path.name)
            n_refused += 1
    assert n_refused > 10


def test_a_workbook_with_a_damaged_sheet(tmp_path):
    TABLE.to_excel(raw := io.BytesIO())
    with zipfile.ZipFile(raw) as good, zipfile.ZipFile(tmp_path / "data.xlsx", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name)[: 700 if "sheet1" in name else None])
    with pytest.raises(ValueError, match=r"data\.xlsx: it is not a readable spreadsheet"):
        Transactions(tmp_path / "data.xlsx")


def test_an_encrypted_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", TABLE.to_csv())
        archive.infolist()[0].flag_bits |= 1
    with pytest.raises(ValueError, match=r"data\.zip: .* is encrypted"):
        Transactions(tmp_path / "data.zip")


@pytest.mark.parametrize(("name", "content"), [("r.xlsx", "junk"), ("r.json", "[" * 100_000)])
def test_a_damaged_rule_file(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name}.* cannot be read as a rule file"):
        load_rules(tmp_path / name)


def test_too_many_columns_are_refused_from_the_header():
    header = ",".join(f"{k:x}" for k in range(1_100_000))
    with pytest.raises(ValueError, match="1,100,000 columns; the limit is 1,000,000"):
        Transactions(io.StringIO(f"{header}\n0,1\n"))


@pytest.mark.parametrize("start", [b"a,b\nx,p\n", b"x,p\ny\n", b"1 2\n3\n"])
def test_a_late_line_that_is_too_long_is_refused(start):
    packed = gzip.compress(start * 500) + gzip.compress(b"1" * 10**7) * 100
    with pytest.raises(ValueError, match="line 1,001 is longer than 8,388,608 characters"):
        Transactions(io.BytesIO(packed))


def test_ctrl_c_while_reading_is_not_blamed_on_the_file(monkeypatch):
    def interrupted(self, size=-1):
        raise KeyboardInterrupt

    monkeypatch.setattr(BoundedText, "read", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Transactions(io.StringIO(TABLE.to_csv()))


@pytest.mark.parametrize("seed", range(len(SAMPLES)))
def test_mutated_files_are_read_or_refused(seed):
    rng, pool = random.Random(seed), "".join(SAMPLES).encode()
    for _ in range(150):
        content = SAMPLES[seed].encode()
        for _ in range(rng.randint(1, 4)):
            at, source = rng.randrange(len(content) + 1), rng.randrange(len(pool))
            inserted = pool[source : source + rng.choice([0, 1, 1, 3, 12])]
            content = content[:at] + inserted + content[at + rng.choice([0, 1, 4, 20]) :]
        read_or_refuse(content)
