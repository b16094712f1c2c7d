#!/usr/bin/env python3
from cpgkit.cli.main import launch

launch("kde")
