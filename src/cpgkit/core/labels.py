"""Text for people: long sample names, shortened so that they can still be told apart, and sentences' capitals."""

import re
from collections.abc import Sequence

_GAP = "\u2026"


def capitalised(text: str) -> str:
    """Unlike ``str.capitalize``, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def shortened(name: str, most: int) -> str:
    """Without its middle."""
    return name if len(name) <= most else f"{name[: most // 2]}{_GAP}{name[len(name) + 1 + most // 2 - most :]}"


def distinct_labels(names: Sequence[str], most: int) -> list[str]:
    """Labels of at most ``most`` letters. Aligners add the same long words to every file's name, so those go first."""
    if all(len(name) <= most for name in names):
        return list(names)
    words = [re.findall(r"[^\W_]+[\W_]*|[\W_]+", name) for name in names]
    shared = set.intersection(*map(set, words)) if len(set(names)) > 1 else set()
    labels = [
        name if len(name) <= most else shortened(_without(parts, shared, most), most)
        for name, parts in zip(names, words, strict=True)
    ]
    if len(set(labels)) == len(set(names)):
        return labels
    numbers = [f" #{number}" for number in range(1, len(names) + 1)]
    return [shortened(label, most - len(number)) + number for label, number in zip(labels, numbers, strict=True)]


def _without(words: list[str], shared: set[str], most: int) -> str:
    """Drop shared words, from the end, until the rest fits."""
    kept, label = words.copy(), "".join(words)
    for place in reversed(range(len(words))):
        if len(label) > most and words[place] in shared:
            kept[place] = _GAP
            label = re.sub(rf"[\W_]*{_GAP}", _GAP, "".join(kept))
    return label
