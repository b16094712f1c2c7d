"""Our bigWig reader, on files that pyBigWig wrote."""

import random
import struct
import zlib
from functools import partial

import numpy as np
import pandas as pd
import pyBigWig
import pytest

import cpgkit
from cpgkit import CallsOptions, DataError, MatrixOptions
from cpgkit.core.coordinates import SequenceIndex, position_of, sequence_of
from cpgkit.io.calls import bigwig
from cpgkit.io.calls.reader import CallsFile
from cpgkit.methylome.store import Methylome
from simulate.sequences import write_text

LENGTH = 3_000_000_000


def write_random(path, seed, sequences, rows, span=1, top=1):
    """Sections of all three kinds, and some sequences without any. Returns each site's level."""
    chance, levels = random.Random(seed), {}
    names = [f"s{number}" for number in chance.sample(range(10 * sequences), sequences)]
    with pyBigWig.open(str(path), "w") as track:
        track.addHeader([(name, LENGTH) for name in names], maxZooms=0)
        for name in names:
            for first in (0, 500_000, 2**31)[: chance.randrange(name == names[0], 4)]:
                kind, count = chance.choice(["bedGraph", "variable", "fixed"]), chance.randint(1, rows)
                steps = range(count) if kind == "fixed" else sorted(chance.sample(range(3 * count), count))
                starts = [first + 5 * step for step in steps]
                values = [top * chance.randrange(65) / 64 for _ in starts]
                if kind == "bedGraph":
                    track.addEntries([name] * count, starts, ends=[start + span for start in starts], values=values)
                elif kind == "variable":
                    track.addEntries(name, starts, values=values, span=span)
                else:
                    track.addEntries(name, first, values=values, span=span, step=5)
                levels |= {(name, start): value / top for start, value in zip(starts, values, strict=True)}
    return levels


def read(path, threads=1):
    index = SequenceIndex()
    file = CallsFile(path, CallsOptions(), index, threads)
    with Methylome(index) as methylome:
        methylome.add("sample", file)
        sites = methylome.pooled()
    places = zip(np.array(index.names)[sequence_of(sites.keys)].tolist(), position_of(sites.keys).tolist(), strict=True)
    return methylome, dict(zip(places, sites.levels.tolist(), strict=True))


@pytest.mark.parametrize(
    ("seed", "sequences", "rows", "span", "top"),
    [(1, 1, 1, 1, 1), (2, 3, 20_000, 1, 100), (3, 400, 9, 2, 1), (4, 1500, 1, 1, 1)],
)
def test_the_rows_are_those_written(tmp_path, monkeypatch, seed, sequences, rows, span, top):
    monkeypatch.setattr(bigwig, "_BATCH_BYTES", 50 * sequences)
    levels = write_random(tmp_path / "x", seed, sequences, rows, span, top)
    methylome, found = read(tmp_path / "x", 1 + seed % 2)
    assert found == pytest.approx(levels)
    assert set(methylome.sequences()) == {name for name, _ in levels}
    assert methylome.samples[0].merged == (span == 2)


@pytest.mark.parametrize("seed", range(4))
def test_reading_only_the_flanks_gives_the_bedgraphs_matrix(tmp_path, seed):
    chance = random.Random(seed)
    levels = write_random(tmp_path / "x", seed, 150, 30, top=100)
    rows = "".join(f"{name}\t{start}\t{start + 1}\t{100 * level}\n" for (name, start), level in levels.items())
    places = [(name, max(start + chance.randrange(-15, 15), 0)) for name, start in chance.sample(list(levels), 300)]
    places += [("absent", 5), (list(levels)[-1][0], 9_000_000)]
    bed = write_text(tmp_path / "bed", "".join(f"{name}\t{start}\t{start + 1}\n" for name, start in places))
    indexed, plain = (
        cpgkit.matrix(calls, bed, MatrixOptions("start", 10))
        for calls in (tmp_path / "x", write_text(tmp_path / "bedgraph", rows))
    )
    assert plain.count().sum() > 300
    pd.testing.assert_frame_equal(indexed, plain)


def test_a_percentage_among_the_sites_that_are_not_read_is_noticed(tmp_path):
    with pyBigWig.open(str(tmp_path / "x"), "w") as track:
        track.addHeader([(f"s{number}", 9) for number in range(50)])
        for number in range(50):
            track.addEntries(f"s{number}", [4], values=[80.0 if number == 40 else 0.5], span=1)
    job = partial(cpgkit.matrix, tmp_path / "x", write_text(tmp_path / "bed", "s30\t4\t5\n"), MatrixOptions("start", 1))
    with pytest.raises(DataError, match="may be fractions or percentages"):
        job()
    assert job(reading=CallsOptions(level_unit="percent"))[0].item() == pytest.approx(0.005)
    write_text(tmp_path / "bed", "30\t4\t5\n")
    with pytest.raises(DataError, match="share no sequence name"):
        job(reading=CallsOptions(level_unit="percent"))


def test_runs_of_sites_reach_into_the_flanks(tmp_path):
    starts = list(range(10, 100_000, 10))
    with pyBigWig.open(str(tmp_path / "x"), "w") as track:
        track.addHeader([(f"s{number}", 100_000) for number in range(9)])
        for number in range(9):
            ends = [start + (8 if start == 50_000 else 1) for start in starts]
            track.addEntries([f"s{number}"] * len(starts), starts, ends=ends, values=[0.25] * len(starts))
    found = cpgkit.matrix(tmp_path / "x", write_text(tmp_path / "bed", "s8\t50008\t50009\n"), MatrixOptions("start", 3))
    assert found.iloc[0].fillna(-1).tolist() == [0.25, 0.25, 0.25, -1, -1, 0.25]


def one_section(path, compressed):
    with pyBigWig.open(str(path), "w") as track:
        track.addHeader([("s", 99)], maxZooms=0)
        track.addEntries("s", [4, 9], values=[0.5, 1.0], span=1)
    data = bytearray(path.read_bytes())
    if not compressed:  # pyBigWig always compresses, so a plain copy is added, and the index pointed at it
        entry = struct.unpack_from("<Q", data, 24)[0] + 48 + 4 + 16
        offset, size = struct.unpack_from("<QQ", data, entry)
        plain = zlib.decompress(data[offset : offset + size])
        struct.pack_into("<QQ", data, entry, len(data), len(plain))
        struct.pack_into("<I", data, 52, 0)
        path.write_bytes(data + plain + data[:4])
    return path


def test_sections_need_not_be_compressed(tmp_path):
    assert read(one_section(tmp_path / "x", compressed=False))[1] == {("s", 4): 0.5, ("s", 9): 1}


@pytest.mark.parametrize("version", [1, 2, 3])
def test_files_before_version_4_have_no_closing_mark(tmp_path, version):
    data = bytearray(one_section(tmp_path / "x", compressed=version == 3).read_bytes()[:-4])
    struct.pack_into("<H", data, 4, version)
    if version == 1:  # which has no summary either
        struct.pack_into("<Q", data, 44, 0)
    (tmp_path / "x").write_bytes(data)
    assert read(tmp_path / "x")[1] == {("s", 4): 0.5, ("s", 9): 1}


@pytest.mark.parametrize("damage", ["cut off", "a flipped bit", "a circle"])
def test_a_damaged_file_is_refused(tmp_path, damage):
    write_random(tmp_path / "x", 1, 2, 500)
    data = bytearray((tmp_path / "x").read_bytes())
    sections, index = struct.unpack_from("<QQ", data, 16)
    if damage == "cut off":
        del data[-30:]
    elif damage == "a flipped bit":
        data[sections + 40] ^= 1
    else:
        struct.pack_into("<HH16xQ", data, index + 48, 0, 1, index + 48)
    (tmp_path / "x").write_bytes(data)
    with pytest.raises(DataError, match="not a whole bigWig"):
        read(tmp_path / "x")
