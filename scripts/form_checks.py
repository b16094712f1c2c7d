"""Refuses, in the form, fields that do not fit together. Galaxy's validators see only one field at a time.

This runs inside the Galaxy server, so it imports nothing of ours. The commands check the same again.
"""

# Fields that only point at another field's dataset, or that may hold the same table.
_MAY_REPEAT = ("dataset", "levels", "classes")


def validate_input(trans, errors, values, inputs):
    """Galaxy calls this on each submitted form, and shows ``errors`` beside the fields that they name."""
    if not errors:
        fields = dict(_flattened(values))
        checks = (_conclusion, _repeated_dataset, _uneven_pairs, _matrices, _uneven_bins, _windows, _unpaired_strands)
        for check in checks:
            errors.update(check(fields))


def _flattened(values, prefix=""):
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}|")
        elif isinstance(value, list) and value and isinstance(value[0], dict):  # a repeat
            yield from _flattened({f"{name}_{number}": entry for number, entry in enumerate(value)}, prefix)
        else:
            yield prefix + name, value


def _datasets(value):
    """Those of a field, which may hold one or several datasets, collections or collections' elements."""
    if isinstance(value, list):
        return [dataset for item in value for dataset in _datasets(item)]
    if hasattr(value, "dataset_instances"):
        return value.dataset_instances
    return [value] if hasattr(value, "dataset_id") else []


def _conclusion(fields):
    """Galaxy fills a field with the latest text, which is often a conclusion. Nothing in its content marks one."""
    for path, value in fields.items():
        for dataset in _datasets(value):
            if dataset.extension == "txt" and dataset.name.startswith("Conclusion of "):
                yield path, f"'{dataset.name}' is for reading, and no tool takes it. Choose another dataset."


def _repeated_dataset(fields):
    first_field = {}
    for path, value in fields.items():
        for dataset in [] if path.endswith(_MAY_REPEAT) else _datasets(value):
            if first_field.setdefault(dataset.dataset_id, path) != path:
                yield path, f"'{dataset.name}' is also chosen in another field. Choose it in only one of them."


def _uneven_pairs(fields):
    controls, treatments = (len(_datasets(fields.get(f"design|{group}"))) for group in ("control", "treatment"))
    if fields.get("design|paired") and controls != treatments:
        yield "design|treatment", f"Pairs need as many treatments as controls, not {treatments} and {controls}."


def _matrices(fields):
    """COMPARE takes either one matrix, or those of two conditions."""
    if "matrix" in fields:
        chosen = [bool(_datasets(fields[path])) for path in ("matrix", "conditions|control", "conditions|treatment")]
        if chosen not in ([True, False, False], [False, True, True]):
            yield "matrix", "Choose either one matrix here, or both the controls' and the treatments' matrices below."


def _uneven_bins(fields):
    flank, size = fields.get("flank"), fields.get("bin_size")
    if flank and size and flank % size:
        smaller = next(divisor for divisor in range(min(size, flank), 0, -1) if flank % divisor == 0)
        yield "bin_size", f"This must divide the {flank} bases on each side evenly, as {smaller} does."


def _windows(fields):
    if width := fields.get("source|window"):
        shortest, step = fields["advanced|min_length"], fields["source|step"]
        if width < shortest:
            yield "source|window", f"Give {shortest} or more, or lower 'Shortest sequence' in the advanced settings."
        if step and step > width:
            yield "source|step", f"A step longer than the window would leave gaps. Give {width} or less."
        if isinstance(fields["context"], list) and len(fields["context"]) > 1:
            yield "context", "A track holds one value a window. Tick one context."


def _unpaired_strands(fields):
    for prefix in ("", "measured|"):
        if fields.get(f"{prefix}reading|merge_strands") and fields[f"{prefix}context"] not in ("CG", "CHG"):
            yield f"{prefix}reading|merge_strands", "Only CG and CHG sites have a partner on the other strand."
