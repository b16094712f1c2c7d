"""These tests start real servers, so a plain ``pytest`` passes over them. The Makefile names their files."""

collect_ignore_glob = ["*"]
