import os
import time

import pytest

from cpgkit import DataError
from cpgkit.core import ledger
from cpgkit.core.parallel import ordered_map, process_map


@pytest.mark.parametrize("spread", [ordered_map, process_map])
@pytest.mark.parametrize("threads", [1, 3])
def test_results_and_notes_keep_their_order(spread, threads):
    def work(number):
        time.sleep(0.02 * (number % 3 == 0))
        ledger.left_out("a", number, "rows")
        return number**2

    with ledger.recording(ledger.Ledger()) as kept:
        assert list(spread(work, range(7), threads)) == [0, 1, 4, 9, 16, 25, 36]
    assert list(map(str, kept.notes)) == [f"a: left out {number} rows." for number in range(1, 7)]


@pytest.mark.parametrize("spread", [ordered_map, process_map])
def test_an_error_arrives_whole(spread):
    def work(number):
        raise DataError("bad.", "a.cov", number)

    with pytest.raises(DataError, match=r"^a\.cov, line 3: bad\.$"):
        list(spread(work, [3, 4], 2))


def test_a_worker_that_is_killed_ends_the_run():
    with pytest.raises(MemoryError):
        list(process_map(os._exit, [1, 1], 2))
