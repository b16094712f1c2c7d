"""The command as a process, with the streams and signals that a shell or a scheduler gives it."""

import shlex
import signal
import subprocess
import sys

import pytest

CPGKIT = [sys.executable, "-m", "cpgkit"]
SEQUENCES = (b">a\n" + b"ACGT" * 60 + b"\n") * 90_000


@pytest.fixture
def shell(test_data, tmp_path):
    (tmp_path / "data").symlink_to(test_data)

    def run(line):
        finished = subprocess.run(
            line.replace("cpgkit", shlex.join(CPGKIT)), shell=True, cwd=tmp_path, capture_output=True, text=True
        )
        assert "Traceback" not in finished.stderr
        return finished

    return run


def test_standard_output_under_another_name_is_appended_to(shell, tmp_path):
    shell("echo before > f; cpgkit cpgoe -f data/known.fa -a 2 -o /dev/fd/1 >> f")
    assert (tmp_path / "f").read_text().startswith("before\nall_cpg\t4.0\n")


def test_a_table_on_standard_output_is_all_that_goes_there(shell, tmp_path):
    shell("head -200 data/matrix.tsv | cpgkit compare - --out-dir out --completed /dev/stdout > f")
    lines = (tmp_path / "f").read_text().splitlines()
    assert lines[0].startswith("region\t")
    assert len({line.count("\t") for line in lines}) == 1


def test_a_result_for_a_closed_standard_output_is_refused(shell):
    finished = shell("cpgkit cpgoe -f data/known.fa >&-")
    assert finished.returncode == 1
    assert "standard output: cannot be written (it is closed)" in finished.stderr


def test_closed_streams_do_not_matter_to_a_file(shell, tmp_path):
    assert shell("cpgkit cpgoe -f data/known.fa -a 2 -o f >&- 2>&- <&-").returncode == 0
    assert (tmp_path / "f").read_text().startswith("all_cpg\t4.0\n")


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGXCPU])
def test_a_stopped_job_leaves_nothing(tmp_path, stop):
    command = [*CPGKIT, "cpgoe", "-o", tmp_path / "result"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(SEQUENCES)  # returns once most of it has been read
        process.stdin.flush()
        assert list(tmp_path.glob("*.part"))
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())


def test_nohup_is_respected(tmp_path):
    command = ["nohup", *CPGKIT, "cpgoe", "-o", tmp_path / "result"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(SEQUENCES)
        process.send_signal(signal.SIGHUP)
        process.communicate(timeout=60)
    assert process.returncode == 0


@pytest.mark.parametrize("loading", ["argparse", "numpy.version", "polars._dependencies"])
def test_ctrl_c_at_start_up_gives_no_traceback(loading):
    command = [sys.executable, "-X", "importtime", *CPGKIT[1:], "cpgoe"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.endswith(f" {loading}\n") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("command", "figure"),
    [
        ("kde data/mosaic.tsv", "KDE.pdf"),
        ("diff --samples data/diff_samples.tsv --test group --annotation data/diff_genes.gff3", "diff.pdf"),
    ],
)
def test_a_figure_is_the_same_when_a_second_process_draws_it(shell, tmp_path, command, figure):
    for threads in (1, 2):
        assert shell(f"cpgkit {command} --threads {threads} --out-dir out{threads}").returncode == 0
    assert (tmp_path / "out1" / figure).read_bytes() == (tmp_path / "out2" / figure).read_bytes()
