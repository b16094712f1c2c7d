"""Importing this first stops Matplotlib from writing help for its artists as it loads, a fifth of that time.

It changes Matplotlib for the whole process, so it is only for the command's own process that does nothing but draw.
"""

from matplotlib import artist

artist.kwdoc = lambda artist: ""
artist.Artist._update_set_signature_and_docstring = lambda: None  # type: ignore[attr-defined]
