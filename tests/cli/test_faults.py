"""What every command promises when things go wrong: one message, and no output that looks complete."""

import gzip
import os
import resource
import shlex
import signal
import subprocess
import sys
import time

import pytest

from cpgkit.cli.main import COMMANDS
from cpgkit.io.text.outputs import Outputs

CPGKIT = [sys.executable, "-m", "cpgkit"]

#: A working job for each command, with its inputs in braces.
JOBS = {
    "cpgoe": "cpgoe -f {genome.fa.gz} --annotation {genome.gff3.gz} -o out/result",
    "kde": "kde {mosaic.tsv} --out-dir out",
    "calibrate": "calibrate {gene_ratios.tsv} --calls {calls.cov.gz} --annotation {genome.gff3.gz} --out-dir out",
    "matrix": "matrix --calls {calls.cov.gz} --annotation {genome.bed} -o out/result",
    "compare": "compare {matrix.tsv} --out-dir out",
    "diff": "diff --control {diff_control1.cov.gz} {diff_control2.cov.gz} --treatment {diff_heat1.cov.gz} "
    "{diff_heat2.cov.gz} --annotation {diff_genes.gff3} --out-dir out",
    "levels": "levels --calls {plant_wt1.CX_report.txt.gz} --annotation {plant.gff3} --out-dir out",
    "profile": "profile --calls {plant_wt1.CX_report.txt.gz} --annotation {plant.gff3} --out-dir out",
    "divergence": "divergence --reference {reference.cov} --sample {control1.cov} -o out/result",
    "gof": "gof {control1.tsv} --out-dir out",
    "dmp": "dmp {control1.tsv} --name control1 "
    "--models {models.tsv} --annotation {experiment_genes.gff3} --out-dir out",
}
INPUTS = [(command, word[1:-1]) for command, job in JOBS.items() for word in job.split() if word[0] == "{"]


@pytest.fixture
def job(test_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def arguments(command, **swapped):
        words = JOBS[command].split()
        return [str(swapped.get(word[1:-1], test_data / word[1:-1])) if word[0] == "{" else word for word in words]

    return arguments


def test_every_command_has_a_job():
    assert JOBS.keys() == COMMANDS.keys()


@pytest.mark.parametrize(("command", "name"), INPUTS)
@pytest.mark.parametrize("fault", ["missing", "folder", "empty", "binary", "wrong kind", "cut gzip", "cut line"])
def test_a_broken_input(run, job, test_data, tmp_path, command, name, fault):
    whole = (test_data / name).read_bytes()
    whole = gzip.decompress(whole) if name.endswith(".gz") else whole
    contents = {
        "empty": b"",
        "binary": b"BAM\1" + bytes(range(256)),
        "wrong kind": (test_data / ("matrix.tsv" if ".fa" in name else "known.fa")).read_bytes(),
        "cut gzip": (packed := gzip.compress(whole, 1))[: len(packed) // 2],
        "cut line": whole[: whole.index(b"\n", len(whole) // 2) + 3],
    }
    if fault == "folder":
        (tmp_path / "broken").mkdir()
    elif fault != "missing":
        (tmp_path / "broken").write_bytes(contents[fault])
    finished = run(*job(command, **{name: "broken"}), status=1)
    assert "broken" in finished.err.partition("cpgkit: error: ")[2]
    assert finished.out == ""
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", JOBS)
def test_a_full_disk_leaves_the_earlier_result(run, job, tmp_path, command):
    run(*job(command))

    def contents():
        return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}

    for path in contents():
        path.write_text("earlier")
    earlier = contents()

    def limit_file_size():  # Python ignores SIGXFSZ, so a write fails as it does on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    finished = subprocess.run([*CPGKIT, *job(command)], preexec_fn=limit_file_size, capture_output=True, text=True)
    assert finished.returncode == 1
    assert "cannot be written" in finished.stderr.splitlines()[-1]
    assert "Traceback" not in finished.stderr
    assert contents() == earlier


@pytest.mark.parametrize("command", JOBS)
def test_a_folder_that_cannot_be_written(run, job, tmp_path, command):
    if os.geteuid():
        (tmp_path / "out").mkdir(0o555)
    else:  # no mode stops root, but /proc takes no files
        (tmp_path / "out").symlink_to("/proc")
    assert "cannot be written" in run(*job(command), status=1).err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_job_leaves_no_result_and_no_process(tmp_path, stop):
    command = [*CPGKIT, "cpgoe", "-o", tmp_path / "result", "--threads", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        process.stdin.write((b">a\n" + b"ACGT" * 60 + b"\n") * 90_000)  # returns once most of it has been read
        process.stdin.flush()
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    left = [path.name for path in tmp_path.iterdir()]
    assert all(name.endswith(".part") for name in left) if stop == signal.SIGKILL else not left
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_a_worker_that_dies_takes_the_outputs_with_it(run, job, tmp_path, monkeypatch):
    def exhausted(*_):
        time.sleep(0.01)
        raise MemoryError

    monkeypatch.setattr("cpgkit.api.cpgoe.count_spans", exhausted)
    assert "memory ran out" in run(*job("cpgoe"), "--threads", 2, status=1).err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["cpgoe", "kde", "divergence"])
def test_a_closed_pipe_ends_quietly(job, command):
    arguments = [word.replace("out/result", "-") for word in job(command)]
    with subprocess.Popen([*CPGKIT, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        messages = process.stderr.read()
    assert "rror" not in messages
    assert "Traceback" not in messages


@pytest.mark.parametrize(
    ("command", "name", "output"),
    [
        ("cpgoe", "genome.gff3.gz", "result"),
        ("kde", "mosaic.tsv", "modes.tsv"),
        ("calibrate", "gene_ratios.tsv", "genes.tsv"),
        ("matrix", "calls.cov.gz", "result"),
        ("compare", "matrix.tsv", "summary.tsv"),
        ("divergence", "control1.cov", "result"),
        ("gof", "control1.tsv", "gof.tsv"),
        ("dmp", "models.tsv", "dmps.tsv"),
    ],
)
def test_an_output_may_not_replace_an_input(run, job, test_data, tmp_path, command, name, output):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / output).write_bytes(precious := (test_data / name).read_bytes())
    (tmp_path / "link").symlink_to(f"out/{output}")
    assert "would overwrite the input" in run(*job(command, **{name: "link"}), status=2).err
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [precious]


def test_an_output_may_not_replace_standard_input(test_data, tmp_path):
    (path := tmp_path / "x.fa").write_bytes(text := (test_data / "known.fa").read_bytes())
    with path.open() as redirected:
        assert subprocess.run([*CPGKIT, "cpgoe", "-o", path], stdin=redirected, capture_output=True).returncode == 2
    assert path.read_bytes() == text


def test_two_outputs_may_not_share_a_path(run, job, tmp_path):
    assert "two outputs" in run(*job("kde"), "-p", "same", "-u", "../out/same", status=2).err
    assert not list(tmp_path.iterdir())


def test_an_output_named_gz_is_compressed(run, test_data, tmp_path):
    run("cpgoe", "-f", test_data / "known.fa", "-a", 2, "-o", tmp_path / "x.tsv.gz")
    assert gzip.decompress((tmp_path / "x.tsv.gz").read_bytes()).startswith(b"all_cpg\t4.0\n")


def test_an_output_keeps_its_link_and_its_permissions(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    with Outputs([tmp_path / "link"]) as outputs:
        outputs[tmp_path / "link"].write(b"new")
    assert (tmp_path / "private").read_bytes() == b"new"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("command", "extra", "swapped", "limit"),
    [
        ("matrix", "--flank 1000000000", {}, "20,000"),
        ("matrix", "--boundary start --flank 20000", {"genome.bed": "many.bed"}, "2,000,000,000 cells"),
        ("kde", "-B -r 1000000000", {}, "100,000"),
        ("kde", "-b 1e-9", {}, "0.1"),
        ("compare", "--permutations 1000000000", {}, "1,000"),
        ("compare", "", {"matrix.tsv": "wide.tsv"}, "40,000 columns"),
        ("cpgoe", "--promoter-length 1000000000", {}, "10,000,000"),
        ("gof", "--threads 100000", {}, "256"),
        ("kde", "", {"mosaic.tsv": "endless.gz"}, "16 MB"),
        ("cpgoe", "", {"genome.fa.gz": "endless.gz"}, "16 MB"),
    ],
)
def test_past_a_limit_the_refusal_needs_little_time_or_memory(job, tmp_path, command, extra, swapped, limit):
    (tmp_path / "many.bed").write_text("".join(f"chr1\t{start}\t{start + 9}\n" for start in range(60_000)))
    (tmp_path / "wide.tsv").write_text("\t".join(map(str, range(-25_000, 25_000))) + "\n" + "0\t" * 49_999 + "0\n")
    (tmp_path / "endless.gz").write_bytes(gzip.compress(b">") + gzip.compress(b"A" * 10**7, 1) * 500)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    arguments = [*CPGKIT, *job(command, **swapped), "--threads", "1", *shlex.split(extra)]
    finished = subprocess.run(arguments, preexec_fn=cap, capture_output=True, text=True)
    assert finished.returncode in (1, 2)
    assert limit in finished.stderr.splitlines()[-1]
